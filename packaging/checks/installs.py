"""Installs the program for a new user, in a folder with an awkward name, and uses it there."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import samples
from desktop import fit_the_example, virtual_screen
from newcomer import Newcomer
from windows import check_windows

CHECKS = Path(__file__).parent
CHECKOUT = CHECKS.parents[1]
SCREENSHOTS = CHECKOUT / "build" / "screenshots"
# Python caches these before any of the program has run, unless the installer compiled them.
_FIRST_IMPORTS = ("__init__.cpython", "__main__.cpython", "_virtualenv.cpython")


def passed(what):
    print(f"  ok  {what}", flush=True)


def listing(folder):
    files = (path for path in folder.rglob("*") if not path.is_dir())
    return {(path, path.lstat().st_size, path.lstat().st_mtime_ns) for path in files}


def kernel_traffic(user, program):
    """How many kernels a command loads from the cache and how many it compiles, in a new working folder."""
    printed = user.run(program, "infer", user.network, cwd=tempfile.mkdtemp(dir=user.home), NUMBA_DEBUG_CACHE="1")
    return printed.count("data loaded"), printed.count("data saved")


def check_use(user, program, installed, kind, excused=()):
    before = listing(installed)
    fit_the_example(user, program, SCREENSHOTS / f"{kind}.png")
    passed("the window fits an example and saves it, and no process outlives it")
    kernel_traffic(user, program)
    loaded, compiled = kernel_traffic(user, program)
    assert loaded and not compiled, f"{loaded} kernels were loaded and {compiled} compiled again"
    passed("a second start, in another folder, finds the kernels")
    changed = sorted({path for path, *_ in listing(installed) ^ before})
    assert len(changed) <= len(excused) and all(path.name.startswith(excused) for path in changed), changed[:20]
    passed(f"written beside the program: {[path.name for path in changed] or 'nothing'}")


def check_read_only(user, program, installed):
    shutil.rmtree(user.cache)
    with user.unable_to_write(installed):
        fit_the_example(user, program, SCREENSHOTS / "read-only.png")
    passed("the same from a read-only folder, with an empty cache")


def check_upgrade(user, program):
    loaded, compiled = kernel_traffic(user, program)
    assert compiled and not loaded, f"{loaded} kernels of the old version were used"
    passed("after an upgrade no old kernel is used")


def check_wheel(user, quick):
    subprocess.run(["uv", "build", "--quiet", "--wheel", "--out-dir", user.home, CHECKOUT], check=True)
    (wheel,) = user.home.glob("*.whl")
    if quick:
        # The locked libraries are in uv's cache already, and a new release of one cannot fail this check.
        exported = ["uv", "export", "--quiet", "--no-dev", "--no-emit-project", "--no-hashes"]
        (user.home / "locked.txt").write_bytes(subprocess.check_output(exported, cwd=CHECKOUT))
    user.install_tool("--compile-bytecode", wheel, *(["--constraints", "locked.txt"] if quick else []))
    check_use(user, user.command, user.tools, "wheel")
    if not quick:
        check_read_only(user, user.command, user.tools)


def check_git(user, quick):
    clone = user.home / "clone"
    subprocess.run(["git", "clone", "--quiet", CHECKOUT, clone], check=True)
    user.install_tool(f"git+{clone.as_uri()}")
    check_use(user, user.command, user.tools, "git", _FIRST_IMPORTS)
    if not quick:
        # numba itself would not notice this, since the file holds no kernel.
        with (clone / "workbench" / "engine" / "progress.py").open("a") as source:
            source.write("NEWER = True\n")
        user.run("git", "-c", "user.name=check", "-c", "user.email=", "commit", "-qam", "Upgrade", cwd=clone)
        user.install_tool("--reinstall-package", "inference-workbench", f"git+{clone.as_uri()}")
        check_upgrade(user, user.command)


def check_everything_works(user, installed):
    """Pruning has broken nothing: each command and format gives what it gives in the checkout."""
    probe = shutil.copy(CHECKOUT / "build" / "workbench" / "probe", installed)
    ours, theirs = user.home / "in the checkout", user.home / "in the bundle"
    samples.write(ours)
    passed(user.run(probe, CHECKS / "every_example.py", cwd=ours, QT_QPA_PLATFORM="offscreen").strip())
    shutil.copytree(ours, theirs)
    # The matrix library's settings change the last digits, so both sides get the same.
    blas = {name: value for name, value in os.environ.items() if name.startswith("OPENBLAS_")}
    # The program sets this before it loads NumPy, which the script does first.
    blas["OPENBLAS_NUM_THREADS"] = "1"
    subprocess.run([sys.executable, CHECKS / "every_command.py"], cwd=ours, env={**os.environ, **blas}, check=True)
    user.run(probe, CHECKS / "every_command.py", cwd=theirs, **blas)
    expected, found = (json.loads((folder / "answers").read_text()) for folder in (ours, theirs))
    assert found == expected, [line for line in expected if found[line] != expected[line]]
    passed(f"{len(found)} command lines, with every command and file format, give the checkout's answers")


def check_desktop(user):
    project = next(user.home.glob("*.wbench"))
    file_type = "application/x-inference-workbench"
    assert file_type in user.run("gio", "info", "--attributes=standard::content-type", project)
    assert "inference-workbench.desktop" in user.run("gio", "mime", file_type).splitlines()[0]
    with user.window("gio", "open", project, title=project.stem):
        passed("the desktop opens a project in the program")


def check_bundle(user, quick):
    (archive,) = (CHECKOUT / "dist").glob("*.tar.xz")
    subprocess.run(["tar", "-xf", archive, "-C", user.home], check=True)
    unpacked, installed = user.home / "inference-workbench", user.home / ".local/share/inference-workbench"
    check_use(user, unpacked / "workbench", unpacked, "bundle")
    if quick:
        return
    check_read_only(user, unpacked / "workbench", unpacked)
    user.run(unpacked / "install.sh")
    loaded, compiled = kernel_traffic(user, user.command)
    assert loaded and not compiled
    passed("install.sh leaves the kernels compiled")
    check_desktop(user)
    check_everything_works(user, installed)
    shutil.copytree(unpacked, installed, copy_function=shutil.copy, dirs_exist_ok=True)
    check_upgrade(user, user.command)
    user.run(installed / "install.sh", "--uninstall")
    left = [*user.home.glob(".local/share/**/*inference-workbench*"), *user.home.glob(".local/bin/*")]
    assert not left and not user.cache.exists(), left
    passed("uninstalling removes it all")


KINDS = {"bundle": check_bundle, "wheel": check_wheel, "git": check_git}

if __name__ == "__main__":
    parser = argparse.ArgumentParser("packaging/check", description=__doc__)
    parser.add_argument(
        "kinds",
        nargs="*",
        metavar="KIND",
        help="bundle (build it first), wheel or git, and by default all three; or windows",
    )
    parser.add_argument("--quick", action="store_true", help="only install, fit an example and compare the files")
    chosen = parser.parse_args()
    SCREENSHOTS.mkdir(parents=True, exist_ok=True)
    with virtual_screen() as display:
        for kind in chosen.kinds or KINDS:
            print(kind, flush=True)
            if kind == "windows":
                check_windows(display, chosen.quick)
                continue
            with tempfile.TemporaryDirectory() as folder:
                KINDS[kind](Newcomer(Path(folder, "Zoë Ångström 数据"), display), chosen.quick)
    print(f"Screenshots are in {os.path.relpath(SCREENSHOTS)}")
