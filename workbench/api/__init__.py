"""The Python interface, whose names the package itself offers. docs/reference/python.md describes it."""
