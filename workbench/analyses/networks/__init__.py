"""Querying, fitting and sampling a network."""
