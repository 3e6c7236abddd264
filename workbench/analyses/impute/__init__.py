"""Filling the gaps in a table."""
