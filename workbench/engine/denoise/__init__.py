"""Removing noise from signals and images."""
