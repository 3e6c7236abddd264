"""What the bundle leaves out. After any change here, run packaging/check."""

import re
import subprocess
import sys
from fnmatch import fnmatch
from pathlib import Path

Entry = tuple[str, str, str]
"""PyInstaller's record of a file: its place in the bundle, its source and its type."""


def _inside(package: str, names: str) -> list[str]:
    return [f"{package}.{name}" for name in names.split()]


# imagecodecs loads its codecs by name. These are PNG and the compressions that cameras, scanners and GIS put in a TIFF.
HIDDEN_MODULES = [
    *_inside("imagecodecs", "_shared _shared_cython _imcd _png _zlib _deflate _lzma _zstd _jpeg8 _ljpeg _jpegsof3"),
    *_inside("imagecodecs", "_jpeg2k _webp _lerc"),
    *_inside("PySide6", "QtOpenGL QtOpenGLWidgets"),
    *_inside("scipy", "linalg.cython_blas linalg.cython_lapack"),
    *_inside("pyreadstat", "_readstat_parser _readstat_writer"),
    "anyascii._data",  # named only in a string
    "ssl",  # pyarrow imports it from compiled code
]

UNUSED_MODULES = [
    "readline",  # GPL
    *_inside("dbm", "gnu ndbm"),  # GPL and Sleepycat
    *("sqlite3", "curses", "tkinter", "_uuid", "pydoc_data", "lib2to3", "xmlrpc", "doctest"),
    *("setuptools", "pkg_resources", "distutils", "_distutils_hack", "PyInstaller", "pycparser"),
    *_inside("PySide6", "QtNetwork QtDBus QtTest QtUiTools QtPrintSupport QtQml QtQuick"),
    *_inside("pyqtgraph", "opengl examples jupyter flowchart console"),
    *_inside("PIL", "_avif _webp _imagingft _imagingcms _imagingtk _imagingmorph ImageTk ImageQt"),
    *_inside("numba", "tests np.ufunc.omppool np.ufunc.tbbpool"),
    *_inside("lxml", "html isoschematron objectify sax"),  # isoschematron has files without a licence
    *_inside("pydantic", "v1 mypy"),
    *_inside("scipy", "cluster datasets differentiate fftpack integrate interpolate io odr signal stats"),
    *_inside("pyarrow", "flight _flight substrait _substrait orc _orc cuda cffi feather _feather json _json"),
    *_inside("pyarrow", "_s3fs _gcsfs _azurefs _hdfs _parquet_encryption parquet.encryption _pyarrow_cpp_tests"),
    *_inside("pyarrow", "dataset _dataset _dataset_orc _dataset_parquet _dataset_parquet_encryption conftest"),
]

# These would slow the start of every command. Qt's hook loads Qt, which on Linux finds its plugins without it.
UNUSED_HOOKS = ["pyi_rth_multiprocessing", "pyi_rth_pyqtgraph_multiprocess"]
if sys.platform == "linux":
    UNUSED_HOOKS.append("pyi_rth_pyside6")

# In each of these folders, only the files that match are kept.
_ONLY = {
    "PySide6/*plugins/": (
        *("*/platforms/*" + name + "*" for name in ("xcb", "wayland", "offscreen", "windows", "cocoa")),
        *("*/imageformats/*" + name + "*" for name in ("svg", "jpeg")),
        *("*/iconengines/*", "*xdgdesktopportal*", "*composeplatforminput*", "*ibusplatforminput*"),
        *("*/wayland-decoration-client/*", "*xdg-shell*"),
    ),
    "PySide6/*translations/": (),
    "qtawesome/fonts/": ("*/materialdesignicons6-*",),
    "pyproj/proj_dir/": ("*/proj.db", "*/proj.ini"),
    "pyarrow/include/": (),
    "pyarrow/src/": (),
    "pyarrow/tests/": (),
    "pyqtgraph/colors/maps/": (),
    "*.dist-info/": ("*/METADATA",),
}
_FOR_DEVELOPERS = ("*.pyi", "*.pyx", "*.pxd", "*.pxi", "*.h", "*.c", "*.cc", "*.ui", "*/py.typed")

# Loaded by path rather than linked.
_LOADED_LIBRARIES = ("*.cpython-*.so", "libpython3*", "*/libllvmlite.so", "*/libsndfile*", "PySide6/*plugins/*")
# Graphics, fonts, D-Bus and the C and C++ runtimes must be the desktop's own. These are the only libraries taken from
# the build machine: Python's, and the helpers of Qt's X11 plugin that many desktops lack.
_FROM_THE_SYSTEM = re.compile(
    r"lib(python3.*|ffi|bz2|lzma|ssl|crypto|expat|xcb-(cursor|icccm|image|keysyms|render-util|util|shape))\.so"
)


def _is_wanted(entry: Entry) -> bool:
    place = Path(entry[0]).as_posix()
    if any(fnmatch(place, pattern) for pattern in _FOR_DEVELOPERS):
        return False
    rules = (kept for folder, kept in _ONLY.items() if fnmatch(place, f"{folder}*"))
    return all(any(fnmatch(place, pattern) for pattern in kept) for kept in rules)


def elf_headers(path: str | Path) -> str:
    return subprocess.run(["objdump", "-p", path], capture_output=True, text=True, check=True).stdout


def _linked(binaries: list[Entry]) -> list[Entry]:
    """Extension modules and plugins, and the libraries that they need directly or indirectly."""
    libraries = [
        entry for entry in binaries if Path(entry[1]).is_relative_to(sys.prefix) or _FROM_THE_SYSTEM.match(entry[0])
    ]
    kept = [
        entry
        for entry in binaries
        if entry[2] == "EXTENSION" or any(fnmatch(entry[0], pattern) for pattern in _LOADED_LIBRARIES)
    ]
    for entry in kept:
        needed = re.findall(r"NEEDED +(\S+)", elf_headers(entry[1]))
        kept += [library for library in libraries if Path(library[0]).name in needed and library not in kept]
    return kept


def pruned(binaries: list[Entry], datas: list[Entry]) -> tuple[list[Entry], list[Entry]]:
    binaries, datas = list(filter(_is_wanted, binaries)), list(filter(_is_wanted, datas))
    if sys.platform != "linux":
        return binaries, datas
    # Each library finds its neighbours as it does in its wheel, so PyInstaller's links to them can go.
    binaries, datas = ([entry for entry in part if entry[2] != "SYMLINK"] for part in (binaries, datas))
    return _linked(binaries), datas
