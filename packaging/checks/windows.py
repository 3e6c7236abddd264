"""Runs the tests and the main job on Windows' Python under Wine, then builds the Windows bundle there and tries it."""

import shutil
import subprocess
from pathlib import Path

from wine import Wine

CHECKOUT = Path(__file__).parents[2]
FOLDER = CHECKOUT / "build" / "windows"
_FIXTURE = CHECKOUT / "tests" / "projects" / "fixtures" / "version-1-report.wbench"
_FONTS = {"QT_QPA_FONTDIR": r"C:\windows\Fonts"}


def install(wine):
    locked = FOLDER / "locked.txt"
    exporting = ["uv", "export", "--quiet", "--frozen", "--group", "bundle", "--no-hashes", "--no-emit-project"]
    locked.write_bytes(subprocess.check_output(exporting, cwd=CHECKOUT))
    shutil.rmtree(FOLDER / "wheel", ignore_errors=True)
    subprocess.run(["uv", "build", "--quiet", "--wheel", "--out-dir", FOLDER / "wheel", CHECKOUT], check=True)
    wine.install("--requirements", locked, *(FOLDER / "wheel").glob("*.whl"))


def run_tests(wine, *chosen):
    """Offscreen Qt finds no fonts by itself there. Only the tests are told, so that the program's own way is tried."""
    wine.run("python", "-m", "pytest", "-q", *chosen, cwd=CHECKOUT, PYTHONUTF8="1", **_FONTS)


def run_the_main_job(wine):
    job = ["python", "-m", "pytest", "-q", "tests/journeys/test_main_job.py"]
    wine.run(*job, cwd=CHECKOUT, PYTHONUTF8="1", WORKBENCH_TEST_PLATFORM="windows")


def build_the_bundle(wine):
    """From a copy of `packaging`, so that it takes the installed wheel and leaves the Linux bundle alone."""
    shutil.copytree(CHECKOUT / "packaging", wine.drive / "source" / "packaging", dirs_exist_ok=True)
    wine.run("python", r"C:\source\packaging\bundle.py")
    built = wine.drive / "source" / "dist"
    archive = shutil.make_archive(CHECKOUT / "dist" / "inference-workbench-windows", "zip", built)
    # Windows has this C library itself, and Wine's lacks functions that NumPy needs.
    shutil.copy(wine.python / "ucrtbase.dll", built / "inference-workbench")
    shutil.copy(_FIXTURE, wine.drive / "tried.wbench")
    program = built / "inference-workbench" / "workbench.exe"
    wine.run(program, "report", "tried.wbench", "--out", "tried.pdf", WINEPATH="")
    wine.run(program, "cluster", "tried.wbench#sweets", WINEPATH="")
    return archive


def check_windows(display, quick):
    with Wine(FOLDER, display) as wine:
        install(wine)
        run_tests(wine, *(["tests/startup/test_windows.py"] if quick else ["--numprocesses=2", "--dist=worksteal"]))
        run_the_main_job(wine)
        if not quick:
            print(f"  ok  the bundle is in {build_the_bundle(wine)}")
