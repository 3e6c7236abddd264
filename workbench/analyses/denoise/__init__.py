"""Removing noise from a signal or an image, and comparing ways of doing so."""
