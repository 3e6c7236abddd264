"""Curves, means and tests for groups of values that may be limits, with no shape assumed."""
