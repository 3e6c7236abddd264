"""Exact inference for one case, on a junction tree."""
