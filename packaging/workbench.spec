"""What goes into the bundle, on every system. `bundle.py` hands this to PyInstaller."""

import re
import sys
from pathlib import Path

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE
from PyInstaller.config import CONF
from PyInstaller.utils.hooks import (
    collect_data_files,
    collect_dynamic_libs,
    collect_submodules,
    copy_metadata,
)

HERE, WORK = Path(CONF["specpath"]), Path(CONF["workpath"])
ROOT = HERE.parent
sys.path[:0] = str(HERE), str(ROOT)

from notices import notices  # noqa: E402

from workbench.compute.lexicon import OTHER_LANGUAGES  # noqa: E402
from workbench.report.account import LIBRARIES  # noqa: E402
from workbench.version import VERSION  # noqa: E402

# Libraries import these only for features that we do not use.
UNUSED_MODULES = """
    IPython PIL bokeh ipykernel jupyter_client matplotlib mypy openpyxl polars pytest readline
    setuptools tkinter curses pydantic.mypy hypothesis zmq _distutils_hack
    phonenumbers.carrier phonenumbers.carrierdata phonenumbers.geocoder phonenumbers.geodata
    phonenumbers.timezone phonenumbers.tzdata
    pyarrow._azurefs pyarrow._flight pyarrow._gcsfs pyarrow._hdfs pyarrow._s3fs pyarrow.flight
    PySide6.QtNetwork PySide6.QtTest PySide6.QtUiTools
""".split()  # noqa: SIM905

UNUSED_FILES = re.compile(
    rf"""
    .*\.(c|cc|cpp|h|lib|pxd|pxi|pyi|pyx)$
    | (.*/)?(lib)?arrow_(azure|flight|gcs|s3|python_flight)\.
    | pyarrow/(include|src|tests)/
    | pyarrow/libarrow_python\w*\.so(\.\d+\.0\.0)?$  # copies, since a wheel holds no links
    | pycountry/locales/
    | qtawesome/fonts/(?!materialdesignicons6)
    | wordfreq/data/(?!(small|large)_(en|{"|".join(OTHER_LANGUAGES)})\.)
    | sklearn/datasets/(data|descr|images|tests)/
    | PySide6/(Qt/)?translations/
    | PySide6/.*/(egldeviceintegrations|generic)/
    | .*(opengl32sw|Qt6(Network|EglFS)|libq(eglfs|linuxfb|minimal|vkkhr|vnc)|q(pdf|tiff|webp)\.)
    | .*virtualkeyboard
    # Windows 10 has its own C runtime.
    | api-ms-win- | ucrtbase
    """,
    re.VERBOSE | re.IGNORECASE,
)

# Of the libraries of the Linux that builds it, those that another desktop may lack. The rest, such
# as fontconfig and libstdc++, must be the desktop's own to suit its drivers and settings.
LINUX_LIBRARIES = [
    *("libxcb-cursor*", "libxcb-icccm*", "libxcb-image*", "libxcb-keysyms*", "libxcb-render-util*"),
    *("libxcb-util*", "libxcb-xkb*", "libxcb-shape*", "libxkbcommon*"),
    *("libbz2*", "libcrypto*", "libffi*", "liblzma*", "libsqlite3*", "libssl*", "libuuid*"),
]


def our_modules():
    """List them all, since the registries find modules by walking packages."""
    paths = (path.relative_to(ROOT) for path in (ROOT / "workbench").rglob("*.py"))
    return [".".join(path.with_suffix("").parts).removesuffix(".__init__") for path in paths]


def used(entries):
    return [entry for entry in entries if not UNUSED_FILES.match(Path(entry[0]).as_posix())]


analysis = Analysis(
    [str(HERE / "launcher.py")],
    pathex=[str(ROOT)],
    hiddenimports=[
        *our_modules(),
        # Their compiled parts import modules, which PyInstaller cannot see.
        *collect_submodules("adbc_driver_manager"),
        *collect_submodules("pyreadstat"),
    ],
    excludes=[*UNUSED_MODULES, "workbench.resources", "workbench.sample_data"],
    # The driver has this name on every system.
    binaries=collect_dynamic_libs("adbc_driver_postgresql", search_patterns=["*.so"]),
    datas=[
        (str(ROOT / "resources"), "workbench/resources"),
        (str(ROOT / "sample_data"), "workbench/sample_data"),
        *collect_data_files("adbc_driver_postgresql", True, includes=["_static_version.py"]),
        *collect_data_files("adbc_driver_manager", True, includes=["_static_version.py"]),
        *collect_data_files("imblearn", includes=["VERSION.txt"]),
        *collect_data_files("qtawesome"),
        *collect_data_files("wordfreq"),
        *(entry for name in LIBRARIES for entry in copy_metadata(name)),
    ],
)
if sys.platform == "linux":
    analysis.exclude_system_libraries(LINUX_LIBRARIES)
binaries, datas = used(analysis.binaries), used(analysis.datas)
(WORK / "NOTICES.txt").write_text(notices([*analysis.pure, *binaries, *datas]), encoding="utf-8")
datas.append(("NOTICES.txt", str(WORK / "NOTICES.txt"), "DATA"))

modules = PYZ(analysis.pure)
icons = {"win32": WORK.parent / "workbench.ico", "darwin": WORK.parent / "workbench.icns"}
icon = icons.get(sys.platform)


def program(name, console):
    return EXE(
        modules, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon
    )


# On Windows, a program either prints to a terminal or opens without one.
programs = [program("workbench", console=sys.platform != "darwin")]
if sys.platform == "win32":
    programs.append(program("workbench-window", console=False))
folder = COLLECT(*programs, binaries, datas, name="workbench")

if sys.platform == "darwin":
    project = {"CFBundleTypeName": "Workbench project", "CFBundleTypeExtensions": ["wbp"]}
    table = {"CFBundleTypeName": "Table", "CFBundleTypeExtensions": ["csv", "xlsx", "parquet"]}
    kinds = [
        project | {"CFBundleTypeRole": "Editor", "LSHandlerRank": "Owner"},
        table | {"CFBundleTypeRole": "Viewer", "LSHandlerRank": "Alternate"},
    ]
    BUNDLE(
        folder,
        name="Workbench.app",
        icon=icon,
        version=VERSION,
        info_plist={"CFBundleDocumentTypes": kinds},
    )
