"""Bayesian networks, their drawings and their edits."""
