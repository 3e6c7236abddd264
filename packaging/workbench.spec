# PyInstaller's recipe, run by bundle.py. The Windows branch has run only under Wine, and the macOS one never.

import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, copy_metadata

here = Path(SPECPATH)
sys.path.insert(0, SPECPATH)
import pruning
import workbench

package = Path(workbench.__file__).parent
# Panels, commands and formats are imported by name, so no import statement leads to them.
sources = {
    ".".join(path.relative_to(package.parent).with_suffix("").parts).removesuffix(".__init__"): path.read_text("utf-8")
    for path in sorted(package.rglob("*.py"))
}
# numba finds a kernel's cache by its source file. Without one, the cache would follow the working folder.
with_source = ["workbench.engine", *(name for name, text in sources.items() if "engine.kernel import" in text)]
# python-docx reaches its templates as docx/parts/../templates, so that folder must exist.
with_source.append("docx.parts.hdrftr")

analysis = Analysis(
    [str(here / "entry.py")],
    hiddenimports=[*sources, *pruning.HIDDEN_MODULES],
    excludes=pruning.UNUSED_MODULES,
    datas=[
        *collect_data_files("workbench"),
        *collect_data_files("anyascii"),
        *collect_data_files("docx", includes=["templates/*.*"]),
        *copy_metadata("inference-workbench"),
        *copy_metadata("fast-sugiyama"),
    ],
    module_collection_mode=dict.fromkeys(with_source, "py"),
)
scripts = [script for script in analysis.scripts if script[0] not in pruning.UNUSED_HOOKS]
binaries, datas = pruning.pruned(analysis.binaries, analysis.datas)
Path(workpath, "contents.txt").write_text(repr([*scripts, *analysis.pure, *binaries, *datas]), "utf-8")
modules = PYZ(analysis.pure)


def painted_icon():
    """PyInstaller turns a PNG into the format that Windows or macOS needs."""
    from PySide6.QtGui import QImage, QPainter
    from PySide6.QtSvg import QSvgRenderer

    picture, path = QImage(512, 512, QImage.Format.Format_ARGB32), str(Path(workpath, "icon.png"))
    picture.fill(0)
    with QPainter(picture) as painter:
        QSvgRenderer(str(package / "resources" / "icon.svg")).render(painter)
    picture.save(path)
    return path


icon = None if sys.platform == "linux" else painted_icon()
program = EXE(
    modules,
    scripts,
    exclude_binaries=True,
    name="workbench",
    icon=icon,
    console=sys.platform != "darwin",
    hide_console="hide-early" if sys.platform == "win32" else None,
    argv_emulation=sys.platform == "darwin",
)
folder = COLLECT(program, binaries, datas, name="inference-workbench")

# The same modules with another main script, through which the checks look inside the bundle. It is not shipped.
EXE(
    modules,
    [*scripts[:-1], ("probe", str(here / "checks" / "probe.py"), "PYSOURCE")],
    exclude_binaries=True,
    name="probe",
)

if sys.platform == "darwin":
    projects = {"CFBundleTypeName": "Project", "CFBundleTypeExtensions": ["wbench"], "CFBundleTypeRole": "Editor"}
    BUNDLE(
        folder,
        name="Inference Workbench.app",
        icon=icon,
        version=version("inference-workbench"),
        info_plist={"CFBundleDocumentTypes": [projects]},
    )
