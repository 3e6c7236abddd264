"""The Python interface, whose names the package itself offers. docs/python.md describes it."""
