"""Collations and family trees of manuscripts."""
