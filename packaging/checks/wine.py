"""Windows' own Python and wheels, installed under Wine. It is written for Debian 12 and its Wine 8."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

PACKAGES = "wine wine64 fonts-wine fonts-dejavu-core binutils-mingw-w64-x86-64"
_WINE = Path("/usr/lib/wine")
_TOOLS = "x86_64-w64-mingw32-"
_ICU = 78
_FONTS = Path("/usr/share/fonts/truetype/dejavu")
_COLOUR_CALLS = ("GetColorProfileFromHandle", "CloseColorProfile", "WcsCreateIccProfile", "OpenColorProfileW")


class Wine:
    """It is kept in `folder`, so that a second check starts at once."""

    def __init__(self, folder, display):
        if not ((_WINE / "wine64").exists() and shutil.which(f"{_TOOLS}ld") and shutil.which("micromamba")):
            sys.exit(f"This check needs micromamba, and: sudo apt install {PACKAGES}")
        self.folder = folder
        self.drive = folder / "prefix" / "drive_c"
        self.python = self.drive / "py"
        self.libraries = self.python / "Lib" / "site-packages"
        self.environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith(("QT_", "VIRTUAL_ENV"))},
            "DISPLAY": display,
            "LANG": "C.UTF-8",
            "WINEPREFIX": str(folder / "prefix"),
            "WINEDEBUG": "-all",
            "WINEPATH": r"C:\py;C:\py\Library\bin",
            # NumPy needs Microsoft's C library, and Wine's debugger would turn every crash into a hang.
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=;ucrtbase,mscms=n,b",
        }

    def __enter__(self):
        self.drive.parent.mkdir(parents=True, exist_ok=True)
        self._quietly("wineserver", "--persistent")
        self._quietly("wine64", "wineboot", "--init")
        self._quietly("wine64", "winecfg", "-v", "win10")
        return self

    def __exit__(self, *_):
        self._quietly("wineserver", "--kill")

    def start(self, *words, cwd=None, **variables):
        """Output must go to a pipe: Python refuses the handle of a Unix file. Wine drops variables named QT_*."""
        renamed = {re.sub("^QT_", "WINEQT_", name): value for name, value in variables.items()}
        return subprocess.Popen(
            [_WINE / "wine64", *words],
            cwd=cwd or self.drive,
            env={**self.environment, **renamed},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )

    def run(self, *words, **details):
        with self.start(*words, **details) as process:
            for line in process.stdout:
                print(line, end="", flush=True)
        if process.returncode:
            sys.exit(f"Under Wine, this ended with status {process.returncode}: {' '.join(map(str, words))}")

    def install(self, *requirements):
        if not self.python.exists():
            making = ["micromamba", "create", "-qy", "-p", self.python, "--platform", "win-64", "-c", "conda-forge"]
            subprocess.run(
                [*making, "python=3.11", f"icu={_ICU}"], env={**os.environ, "CONDA_OVERRIDE_WIN": "10"}, check=True
            )
            # micromamba leaves a `lib` beside `Lib`, and Wine could open either.
            shutil.rmtree(self.python / "lib")
            (self.python / "Library" / "bin" / "icuuc.dll").unlink()
        platform = ["--python-platform", "windows", "--python-version", "3.11", "--target", self.libraries]
        fresh = ["--reinstall-package", "inference-workbench"]
        subprocess.run(["uv", "pip", "install", "--quiet", *platform, *fresh, *requirements], check=True)
        self._supply_what_wine_lacks()

    def _supply_what_wine_lacks(self):
        """Windows has these itself: random numbers for Rust, and text conversion, colour profiles and fonts for Qt."""
        imports = subprocess.check_output([f"{_TOOLS}objdump", "-p", self.libraries / "PySide6/Qt6Core.dll"], text=True)
        conversions = set(re.findall(r"ucnv_\w+", imports, re.IGNORECASE))
        self._forwarding("icuuc", {name: f"icuuc{_ICU}.{name}_{_ICU}" for name in conversions})
        self._forwarding("bcryptprimitives", {"ProcessPrng": "advapi32.SystemFunction036"})
        self._forwarding("mscms", dict.fromkeys(_COLOUR_CALLS, "decline"))
        for part in ("uc", "dt"):
            shutil.copy(self.python / "Library" / "bin" / f"icu{part}{_ICU}.dll", self.drive / "windows" / "system32")
        for name in ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf"):
            shutil.copy(_FONTS / name, self.drive / "windows" / "Fonts")

    def _forwarding(self, name, targets):
        """A library whose functions are others', or `decline`, which returns 0."""
        code, exports = self.folder / "decline.o", self.folder / f"{name}.def"
        source = ".globl decline\ndecline:\nmov $0, %eax\nret\n"
        subprocess.run([f"{_TOOLS}as", "-o", code], input=source, text=True, check=True)
        exports.write_text("EXPORTS\n" + "".join(f"{own}={target}\n" for own, target in targets.items()))
        library = self.drive / "windows" / "system32" / f"{name}.dll"
        library.unlink(missing_ok=True)
        subprocess.run([f"{_TOOLS}ld", "--shared", "--entry=0", "-o", library, code, exports], check=True)

    def _quietly(self, program, *words):
        """Wine's server outlives its caller, and would hold open any pipe that it was given."""
        nowhere = subprocess.DEVNULL
        subprocess.run([_WINE / program, *words], env=self.environment, stdout=nowhere, stderr=nowhere, check=False)
