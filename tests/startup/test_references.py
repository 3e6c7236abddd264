"""Code that is named as `module:name` is out of mypy's sight, so a rename must fail here."""

import re
from pathlib import Path

import workbench
from workbench.lazy import resolve

PACKAGE = Path(workbench.__file__).parent
REFERENCE = re.compile(r'"(workbench[.\w]*:\w+)"')


def sources():
    """Each file's text, by its path inside the package."""
    return {path.relative_to(PACKAGE).as_posix(): path.read_text("utf-8") for path in PACKAGE.rglob("*.py")}


def test_every_reference_resolves():
    references = {reference for text in sources().values() for reference in REFERENCE.findall(text)}
    assert len(references) > 100
    for reference in references:
        resolve(reference)


def test_references_are_whole_and_stand_only_in_registries():
    for path, text in sources().items():
        is_registry = path.startswith("features/") or "Format(" in text
        assert is_registry or not REFERENCE.search(text), f"{path}: import it inside the function instead"
        assert not re.search(r"""resolve\(\s*f?["']|f"workbench\.""", text), f"{path} builds a reference from parts"
