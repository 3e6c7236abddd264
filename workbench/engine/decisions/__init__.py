"""Solves influence diagrams."""
