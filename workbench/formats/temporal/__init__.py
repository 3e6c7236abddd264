"""Repeating nodes in other programs' files."""
