"""Fitted regressions and their terms."""
