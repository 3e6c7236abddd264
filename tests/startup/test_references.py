"""Code that is named as `module:name` is out of mypy's sight, so a rename must fail here."""

import ast
import re
from functools import cache
from pathlib import Path

import workbench
from workbench.lazy import resolve

PACKAGE = Path(workbench.__file__).parent
REFERENCE = re.compile(r"workbench(\.\w+)*:\w+")


@cache
def syntax_nodes():
    """Every node of the source, with the path of its file inside the package."""
    return [
        (path.relative_to(PACKAGE), node)
        for path in PACKAGE.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
    ]


def is_reference(node):
    return isinstance(node, ast.Constant) and isinstance(node.value, str) and REFERENCE.fullmatch(node.value)


def test_every_reference_resolves():
    references = {node.value for _, node in syntax_nodes() if is_reference(node)}
    assert len(references) > 100
    for reference in references:
        resolve(reference)
