"""Runs PyInstaller, then on Linux shrinks the result, adds the notices and the installer, and packs it."""

import ast
import compileall
import os
import platform
import py_compile
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

import notices
import PyInstaller.__main__
from pruning import elf_headers

HERE = Path(__file__).parent
WORK, DIST = HERE.parent / "build", HERE.parent / "dist"
BUNDLE = DIST / "inference-workbench"
INSIDE = BUNDLE / "_internal"

_NEEDED_BY_THE_MAP = ("metadata", "unit_of_measure", "celestial_body", "ellipsoid", "prime_meridian")


def libraries() -> list[Path]:
    return [path for path in INSIDE.rglob("*.so*") if re.search(r"\.so[.\d]*$", path.name)]


def strip(library: Path) -> None:
    """`strip` misaligns some libraries that were patched for their wheel, so the loader has to accept the result."""
    stripped = library.with_name(f"{library.name}.stripped")
    made = subprocess.run(["strip", "--strip-unneeded", "-o", stripped, library], capture_output=True, check=True)
    if not made.stderr and subprocess.run(["ldd", stripped], capture_output=True).returncode == 0:
        stripped.replace(library)
    stripped.unlink(missing_ok=True)


def empty_the_catalogue_of_projections() -> None:
    """The map defines its one projection itself, but PROJ does not start without its database."""
    with closing(sqlite3.connect(next(INSIDE.rglob("proj.db")), isolation_level=None)) as database:
        for (table,) in database.execute("select name from sqlite_master where type = 'table'").fetchall():
            if table not in _NEEDED_BY_THE_MAP:
                database.execute(f"delete from {table}")
        database.execute("vacuum")


def oldest_glibc() -> str:
    needs = {need for path in libraries() for need in re.findall(r" \d\d GLIBC_2\.(\d+)", elf_headers(path))}
    return f"2.{max(map(int, needs))}"


def finish_for_linux() -> None:
    for library in libraries():
        strip(library)
    empty_the_catalogue_of_projections()
    contents = ast.literal_eval((WORK / "workbench" / "contents.txt").read_text("utf-8"))
    (BUNDLE / "THIRD-PARTY-NOTICES.txt").write_text(notices.text(contents), "utf-8")
    shutil.copy(HERE / "linux" / "install.sh", BUNDLE)
    shutil.copytree(HERE / "linux", INSIDE / "desktop", ignore=shutil.ignore_patterns("*.sh"))
    archive = DIST / f"inference-workbench-{version('inference-workbench')}-linux-{platform.machine()}.tar.xz"
    packing = ["tar", "--owner=0", "--group=0", "--numeric-owner", "-cJf", archive, "-C", DIST, BUNDLE.name]
    subprocess.run(packing, check=True, env={"XZ_OPT": "-T0", **os.environ})
    print(f"{archive}: {archive.stat().st_size / 1e6:.0f} MB")
    size = sum(path.lstat().st_size for path in BUNDLE.rglob("*"))
    print(f"{BUNDLE}: {size / 1e6:.0f} MB, for glibc {oldest_glibc()} or later")


if __name__ == "__main__":
    places = ["--workpath", str(WORK), "--distpath", str(DIST)]
    PyInstaller.__main__.run([str(HERE / "workbench.spec"), "--noconfirm", "--clean", "--log-level=WARN", *places])
    # The engine ships as source, and the bundle never writes bytecode.
    unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
    compileall.compile_dir(INSIDE / "workbench", stripdir=INSIDE, invalidation_mode=unchecked, quiet=1)
    if sys.platform == "linux":
        finish_for_linux()
