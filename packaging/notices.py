"""The third-party notices of a bundle, gathered from the packages whose files it holds."""

import json
import re
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib import metadata
from importlib.resources import files
from pathlib import Path

# A title, and what stands under it.
Section = tuple[str, str]

_PREFACE = """\
Workbench includes the work of others, under the terms below.

Qt, PySide6 and Shiboken6 are copyright The Qt Company and others, and are used unchanged under the
GNU LGPL 3.0. They are separate files in this folder, which you may replace. Their source is at
https://download.qt.io/official_releases/, and the notices of the code within Qt are at
https://doc.qt.io/qt-6/licenses-used-in-qt.html.

pycountry's lists come from Debian's iso-codes, and are used unchanged under the GNU LGPL 2.1.
wordfreq's word lists are used unchanged under CC BY-SA 4.0; its section credits their sources.
The icons are the font Material Design Icons, by Pictogrammers, under the Apache License 2.0.
"""
# Terms that apply, but whose text comes in no wheel. The LGPL 3.0 is an addition to the GPL 3.0.
_STANDARD_TEXTS = ("Apache-2.0", "CC-BY-SA-4.0", "GPL-3.0", "LGPL-3.0")
_LICENCE_FILE = re.compile(r"(?i).*(licen[cs]e|copying|notice|authors)[^/]*(?<!\.py)(?<!\.pyc)$")


def notices(contents: Iterable[tuple[str, str | None, str]]) -> str:
    """Write the notices for PyInstaller's entries: a name, the file it comes from, and a kind."""
    sources = {Path(source) for _, source, kind in contents if source and kind != "SYMLINK"}
    sections = [_python(), *sorted(_wheels(sources)), *_debian(sources), *_conda(sources)]
    texts = files("spdx") / "data"
    sections += [(name, (texts / f"{name}.txt").read_text("utf-8")) for name in _STANDARD_TEXTS]
    rule = "=" * 100
    return _PREFACE + "".join(f"\n{rule}\n{title}\n{rule}\n\n{text}\n" for title, text in sections)


def _python() -> Section:
    folders = Path(sys.base_prefix), Path(sysconfig.get_path("stdlib"))
    licence = next(path for folder in folders for path in folder.glob("LICENSE*.txt"))
    return f"Python {sys.version.split()[0]}", _read([licence])


def _wheels(sources: set[Path]) -> Iterator[Section]:
    for wheel in metadata.distributions():
        paths = {Path(str(file.locate())) for file in wheel.files or ()}
        # PyInstaller's loader is in each program, though no entry names it.
        if wheel.name != "workbench" and (paths & sources or wheel.name == "pyinstaller"):
            facts = wheel.metadata
            terms = facts.get_all("License-Expression") or facts.get_all("License") or []
            licences = [path for path in paths if _LICENCE_FILE.match(path.as_posix())]
            text = "\n\n".join([*terms, _read(licences)])
            if wheel.name == "wordfreq":
                # Its data's sources ask for credit, which only its description gives.
                text += "".join((wheel.read_text("METADATA") or "").partition("## License")[1:])
            yield f"{wheel.name} {wheel.version}", text


def _debian(sources: set[Path]) -> Iterator[Section]:
    """The libraries of the system itself, which a bundle for Linux takes along."""
    if names := {path.name for path in sources if path.match("lib/*-linux-gnu/lib*.so*")}:
        query = ["dpkg-query", "--search", *(f"*-linux-gnu/{name}" for name in names)]
        owners = subprocess.check_output(query, text=True).splitlines()
        for package in sorted({line.partition(":")[0] for line in owners}):
            yield package, _read([Path("/usr/share/doc", package, "copyright")])


def _conda(sources: set[Path]) -> Iterator[Section]:
    """The libraries that a Python from conda-forge links to, and its licence does not cover."""
    home = Path(sys.base_prefix)
    for record in sorted(home.glob("conda-meta/*.json")):
        package = json.loads(record.read_bytes())
        if package["name"] != "python" and sources & {home / name for name in package["files"]}:
            licences = Path(package["extracted_package_dir"], "info/licenses").rglob("*")
            text = f"{package['license']}\n\n{_read(licences)}"
            yield f"{package['name']} {package['version']}", text


def _read(paths: Iterable[Path]) -> str:
    texts = (path.read_text("utf-8", "replace") for path in sorted(paths) if path.is_file())
    return "\n\n".join(dict.fromkeys(texts))
