"""Builds a Workbench that needs no Python, for the system that this runs on.

    python packaging/bundle.py [FOLDER]

Run it in a virtual environment of its own, after `pip install ".[bundle]"`. The results go to
FOLDER/dist and the work to FOLDER/build. FOLDER is the checkout, unless it is given.
"""

import platform
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from PIL import Image
from PySide6.QtGui import QImageReader

from workbench.shipped import HOSPITAL, INVOICES, resource
from workbench.version import VERSION

HERE = Path(__file__).resolve().parent
ICON_PIXELS = 512

# Between them, these need the word lists, the locale data, the models and the templates.
MAIN_JOB = (
    f"check {INVOICES.file} --findings invoices.csv",
    f"clean {HOSPITAL.file} --accept likely -o clean.csv --with report --with ledger --with recipe"
    " --with findings --with prov",
    f"verify {HOSPITAL.file} clean.ledger.csv clean.csv",
    "clean clean.csv --target readmitted -o ready.parquet",
)


def draw_icons(folder: Path) -> None:
    """Draw the icon in the formats of Windows and macOS."""
    reader = QImageReader(str(resource("icons/workbench.svg")))
    reader.setScaledSize(reader.size() * (ICON_PIXELS / reader.size().width()))
    image = reader.read()
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("workbench.ico", "workbench.icns"):
        Image.fromqimage(image).save(folder / name)


def main_job(*program: str | Path) -> dict[str, bytes]:
    """Run the main job, and return the tables that it wrote."""
    with tempfile.TemporaryDirectory() as folder:
        for sample in (HOSPITAL, INVOICES):
            shutil.copy(sample.path, folder)
        for line in MAIN_JOB:
            subprocess.run(
                [*program, *line.split()], cwd=folder, stdout=subprocess.PIPE, check=True
            )
        return {path.name: path.read_bytes() for path in Path(folder).glob("*.csv")}


def pack(folder: Path) -> None:
    dist = folder / "dist"
    name = f"workbench-{VERSION}-{platform.system().lower()}-{platform.machine()}"
    if sys.platform == "linux":
        with tarfile.open(dist / f"{name}.tar.gz", "w:gz", compresslevel=4) as archive:
            archive.add(dist / "workbench", "workbench")
    elif sys.platform == "darwin":
        image = ["-volname", "Workbench", "-srcfolder", "Workbench.app", "-ov", f"{name}.dmg"]
        subprocess.run(["hdiutil", "create", *image], cwd=dist, check=True)
    elif makensis := shutil.which("makensis"):
        subprocess.run([makensis, "-V2", f"-DFOLDER={folder}", HERE / "installer.nsi"], check=True)
    else:
        print("For the installer, put NSIS's makensis on the PATH.")


def main(folder: Path) -> None:
    build, dist = folder / "build", folder / "dist"
    draw_icons(build)
    places = ["--workpath", str(build), "--distpath", str(dist)]
    options = ["--noconfirm", "--log-level=ERROR", *places, str(HERE / "workbench.spec")]
    subprocess.run([sys.executable, "-m", "PyInstaller", *options], check=True)
    # A missing word list or module need not crash: it can just as well find fewer problems.
    if main_job(dist / "workbench/workbench") != main_job(sys.executable, "-m", "workbench"):
        sys.exit("The bundle's results differ from those of the source.")
    pack(folder)
    for result in sorted(dist.iterdir()):
        parts = [result, *result.rglob("*")]
        size = sum(part.lstat().st_size for part in parts if not part.is_dir())
        print(f"{result}: {size / 1e6:.0f} MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve() if sys.argv[1:] else HERE.parent)
