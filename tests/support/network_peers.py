"""What other programs make of a network file: for each node, its parents and its numbers, the first parent fastest."""

import json
import subprocess

_BNLEARN = """
suppressMessages(library(bnlearn))
options(warn = 2)
for (path in commandArgs(TRUE)) {
  fitted <- try(get(paste0("read.", tools::file_ext(path)))(path), silent = TRUE)
  if (inherits(fitted, "try-error")) { cat("null\\n"); next }
  families <- sapply(fitted, function(node) sprintf('"%s": [[%s], [%s]]', node$node,
    paste(sprintf('"%s"', node$parents), collapse = ","), paste(sprintf("%.17g", node$prob), collapse = ",")))
  cat("{", paste(families, collapse = ","), "}\\n")
}
"""


def by_pyagrum(path):
    import pyagrum

    model = pyagrum.loadBN(str(path))
    return {name: _family(model.cpt(name).names, model.cpt(name).toarray().T) for name in model.names()}


def by_pgmpy(path):
    from pgmpy import readwrite

    readers = {".bif": "BIFReader", ".net": "NETReader", ".bifxml": "XMLBIFReader", ".xdsl": "XDSLReader"}
    model = getattr(readwrite, readers[path.suffix])(str(path)).get_model()
    assert model.check_model()
    return {table.variable: _family(table.variables, table.values) for table in model.get_cpds()}


def by_bnlearn(paths):
    """One answer for each file, since R is slow to start. None for a file that it refuses or warns of."""
    done = subprocess.run(
        ["Rscript", "-", *map(str, paths)], input=_BNLEARN, capture_output=True, text=True, check=True
    )
    return [json.loads(line) for line in done.stdout.splitlines()]


def _family(names, table):
    """`table` has an axis for each of `names`, the child first."""
    return [list(names[1:]), table.ravel(order="F").tolist()]
