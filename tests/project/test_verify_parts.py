"""Training and test files have hashes on record, and verify like any other output."""

import hashlib

import pytest

from workbench.project.verifying import verify

LINES = [
    f"r{n},{'' if n % 9 == 4 else n * 7 % 23},{'=A1' if n % 2 else 'ok'},{'no' if n % 4 else 'yes'}"
    for n in range(40)
]
BESIDE = ["report", "ledger", "prov"]


def prepared(open_text, split, balance):
    project = open_text("\n".join(["split,x,note,won", *LINES]))
    project.apply({"step": "set_meaning", "columns": ["won"], "role": "target"})
    project.apply({"step": "split", **split})
    project.apply({"step": "impute", "columns": ["x"], "method": "mean"})
    project.apply({"step": "balance", "method": balance})
    return project


def assert_on_record(written, folder):
    accounts = [
        next(folder.glob(name)).read_text("utf-8") for name in ("*.report.html", "*.prov.json")
    ]
    for file in written:
        assert file.sha256 == hashlib.sha256(file.path.read_bytes()).hexdigest()
        assert all(file.sha256 in text and file.path.name in text for text in accounts)


@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet", "jsonl"])
@pytest.mark.parametrize("balance", ["weights", "oversample"])
def test_every_file_of_a_split_verifies(open_text, tmp_path, ending, balance):
    project = prepared(open_text, {}, balance)
    written = project.export_parts(tmp_path / f"out.{ending}", companions=BESIDE)
    assert len(written) == 3
    assert_on_record(written, tmp_path)
    for file in written:
        result = verify(project.source.path, tmp_path / "out_parts.ledger.csv", file.path)
        assert result, result.message
        assert result.output_sha256 == file.sha256


def test_a_test_row_among_the_training_rows_is_seen(open_text, tmp_path):
    project = prepared(open_text, {}, "weights")
    train, test, _ = (file.path for file in project.export_parts(tmp_path / "out.csv"))
    project.export_ledger(ledger := tmp_path / "ledger.csv")
    honest = train.read_text("utf-8")
    for forged in (
        honest + test.read_text("utf-8").splitlines()[1],
        test.read_text("utf-8"),
        honest.replace("yes", "no", 1),
    ):
        train.write_text(forged)
        assert not verify(project.source.path, ledger, train)
    assert (
        "the test file"
        in verify(project.source.path, ledger, test.rename(tmp_path / "held.csv")).message
    )


def test_a_later_report_has_the_hashes_until_the_table_changes(open_text, tmp_path):
    project, report = prepared(open_text, {}, "weights"), tmp_path / "report.html"
    sha256 = project.export_parts(tmp_path / "out.csv")[0].sha256
    project.report(report)
    assert sha256 in report.read_text("utf-8")
    project.undo()
    project.report(report)
    assert sha256 not in report.read_text("utf-8")


@pytest.mark.parametrize("method", ["k_fold", "repeated_holdout"])
def test_each_fold_verifies_with_its_own_ledger_and_no_other(open_text, tmp_path, method):
    project = prepared(open_text, {"method": method, "folds": 3}, "oversample")
    written = project.export_folds(tmp_path / "out.csv", companions=BESIDE)
    assert_on_record(written, tmp_path)
    for fold in (1, 2, 3):
        ledger = tmp_path / f"out_fold{fold}.ledger.csv"
        for file in written:
            if f"fold{fold}" in file.path.name:
                assert verify(project.source.path, ledger, file.path)
            elif "train" in file.path.name:
                assert not verify(project.source.path, ledger, file.path)
