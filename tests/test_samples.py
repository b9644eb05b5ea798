from workbench.sample_data.generate import write_samples

from workbench.shipped import HOSPITAL


def test_the_shipped_samples_are_what_the_generator_writes(tmp_path):
    write_samples(tmp_path)
    shipped = [path for path in HOSPITAL.path.parent.iterdir() if path.suffix in (".csv", ".json")]
    assert {p.name: p.read_bytes() for p in shipped} == {
        p.name: p.read_bytes() for p in tmp_path.iterdir()
    }
