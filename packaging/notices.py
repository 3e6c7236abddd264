"""The third-party notices, made from the list of bundled files. A part with an unknown or GPL licence stops the build.

Texts come from the wheels, and from the build machine's Debian packages where a wheel has none.
"""

import json
import platform
import re
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.metadata import Distribution, distributions
from pathlib import Path

from pruning import Entry

_PREFACE = """\
Inference Workbench: third-party notices

This bundle contains the software listed below, each part under its own licence. No part is under the GPL alone.

Qt, PySide6, Shiboken, libsndfile (with mpg123 and LAME) and libquadmath are used under the LGPL. They are shared
libraries in _internal, changed only by removing their symbols, and you may replace them with compatible builds of your
own. Their sources, and the licences of the code that Qt itself embeds, are at:
  https://download.qt.io/official_releases/   https://doc.qt.io/qt-6/licenses-used-in-qt.html
  https://github.com/libsndfile/libsndfile    https://gcc.gnu.org/
lxml's extension modules embed libiconv under the LGPL, and may be replaced too:
  https://www.gnu.org/software/libiconv/

libgfortran and PyInstaller's loader are under the GPL with an exception that lets any program include them.
This software is based in part on the work of the Independent JPEG Group.
"""

# Native libraries that wheels bring along, by the start of their names: the licence, and where the wheel has no text
# for it, the Debian packages that do. Qt's libraries are named one by one, since some others are GPL only.
_NATIVE = {
    r"Qt6(Core|Gui|Widgets|Svg|DBus|OpenGL|OpenGLWidgets|XcbQpa|WaylandClient)\.": (
        "LGPL-3.0-only",
        *("libharfbuzz0b", "libpcre2-8-0", "libpng16-16"),
    ),
    r"(pyside6|shiboken6)\.": ("LGPL-3.0-only",),
    r"icu(data|i18n|uc)\.": ("ICU", "libicu[0-9]*"),
    r"sndfile_": ("LGPL-2.1-or-later",),
    r"quadmath-": ("LGPL-2.1-or-later",),
    r"gfortran-": ("GPL-3.0-or-later WITH GCC-exception-3.1",),
    r"scipy_openblas|zstd-|webp|sharpyuv-": ("BSD-3-Clause",),
    r"(arrow(_acero|_compute|_dataset|_python|_substrait)?|parquet)\.|Lerc-": ("Apache-2.0",),
    r"llvmlite\.": ("BSD-2-Clause AND Apache-2.0 WITH LLVM-exception",),
    r"proj-|deflate-|lcms2-|Xau-|xcb-": ("MIT",),
    r"curl-": ("curl AND Apache-2.0", "libcurl4*"),
    r"nghttp2-": ("MIT", "libnghttp2-14"),
    r"sqlite3-": ("public domain",),
    r"tiff-": ("libtiff",),
    r"jpeg-": ("IJG AND BSD-3-Clause",),
    r"openjp2-": ("BSD-2-Clause",),
    r"png16-": ("libpng-2.0",),
    r"lzma-": ("0BSD",),
}
_SYSTEM = {
    "ffi": "MIT",
    "bz2": "bzip2-1.0.6",
    "lzma": "0BSD",
    "ssl": "Apache-2.0",
    "crypto": "Apache-2.0",
    "expat": "MIT",
    "xcb": "MIT",
}
_COMMON_TEXTS = Path("/usr/share/common-licenses")
_LICENCE_FILE = re.compile(r"licen[cs]e(?!s/)|copying|notice|authors", re.IGNORECASE)


@dataclass(frozen=True)
class Part:
    name: str
    licence: str
    texts: tuple[Path, ...] = ()


def is_gpl(licence: str) -> bool:
    """True unless an exception or another choice of licence avoids the GPL."""
    return any(
        all(re.search(r"(?<!L)GPL|GNU (Affero )?General", choice) and "exception" not in choice for choice in choices)
        for choices in (term.split(" OR ") for term in licence.split(" AND "))
    )


def _debian_text(package: str) -> Path:
    for path in sorted(Path("/usr/share/doc").glob(f"{package}/copyright")):
        return path
    sys.exit(f"The notices quote the licence of Debian's {package}. Install that package.")


def _licence(package: Distribution) -> str:
    about = package.metadata
    classified = [line.split(" :: ")[-1] for line in about.get_all("Classifier", []) if line.startswith("License")]
    return about.get("License-Expression") or " OR ".join(classified) or about.get("License", "").split("\n")[0]


def _package_parts(package: Distribution) -> Iterator[Part]:
    files = [file for file in package.files if file.suffix not in (".py", ".pyc") and "tests" not in file.parts]
    texts = tuple(
        Path(file.locate()) for file in files if _LICENCE_FILE.search(file.name) and "colors" not in file.parts
    )
    licence = _licence(package)
    if licence.startswith("LGPL-3"):
        licence, texts = "LGPL-3.0-only", (_COMMON_TEXTS / "LGPL-3", _COMMON_TEXTS / "GPL-3")
    if package.name == "pyinstaller":
        licence = "GPL-2.0-or-later WITH Bootloader-exception"
    if not texts:
        sys.exit(f"{package.name} has no licence text.")
    yield Part(f"{package.name} {package.version}", licence, texts)
    for file in files:
        if file.name.endswith(".cyclonedx.json"):
            for crate in json.loads(file.read_text("utf-8"))["components"]:
                licences = " AND ".join(licence["expression"] for licence in crate["licenses"])
                yield Part(f"  Rust crate {crate['name']} {crate['version']}", licences)


def _wheel_library(name: str) -> Part:
    for pattern, (licence, *packages) in _NATIVE.items():
        if re.match(f"lib({pattern})", name):
            return Part(f"  {name}", licence, tuple(map(_debian_text, packages)))
    sys.exit(f"{name} is new to the bundle. Find out its licence and add it to notices.py.")


def _system_library(path: Path) -> Part:
    owner = subprocess.check_output(["dpkg", "--search", f"*-linux-gnu/{path.name}"], text=True).split(":")[0]
    return Part(path.name, _SYSTEM[re.split(r"[-.]", path.name)[0].removeprefix("lib")], (_debian_text(owner),))


def parts(contents: Iterable[Entry]) -> Iterator[Part]:
    sources = {Path(source): place for place, source, _ in contents if source != "-"}
    standard_library = Path(sysconfig.get_path("stdlib"))
    yield Part(f"Python {platform.python_version()}", "PSF-2.0", (standard_library / "LICENSE.txt",))
    for package in sorted(distributions(path=[sysconfig.get_path("purelib")]), key=lambda found: found.name.lower()):
        bundled = [path for file in package.files if sources.pop(path := Path(file.locate()), None)]
        if bundled and package.name != "inference-workbench":
            yield from _package_parts(package)
            for path in bundled:
                if re.match(r"lib[\w-]+.*\.so", path.name) and not re.search("plugins/|cpython", path.as_posix()):
                    yield _wheel_library(path.name)
                elif path.name.startswith("materialdesignicons6") and path.suffix == ".ttf":
                    yield Part(
                        "  Material Design Icons, by Pictogrammers", "Apache-2.0", (_COMMON_TEXTS / "Apache-2.0",)
                    )
                elif path.suffix in (".ttf", ".otf"):
                    sys.exit(f"The font {path.name} is new to the bundle. Add its licence to notices.py.")
    for path in sorted(sources):
        if not (path.is_relative_to(standard_library) or re.match(r"libpython3|base_library|entry\.py", path.name)):
            yield _system_library(path)


def text(contents: Iterable[Entry]) -> str:
    found = list(parts(contents))
    if refused := [
        f"{part.name.strip()} ({part.licence})" for part in found if is_gpl(part.licence) or not part.licence
    ]:
        sys.exit(f"These cannot be bundled: {', '.join(refused)}")
    quoted: dict[str, list[str]] = {}
    for part in found:
        for path in part.texts:
            quoted.setdefault(path.read_text("utf-8", "replace").strip(), []).append(
                f"{part.name.strip()}: {path.name}"
            )
    table = "\n".join(f"{part.name:<56} {part.licence}" for part in found)
    texts = ("\n".join(["=" * 100, *dict.fromkeys(users), "=" * 100, licence]) for licence, users in quoted.items())
    return "\n\n".join([_PREFACE, table, *texts]) + "\n"
