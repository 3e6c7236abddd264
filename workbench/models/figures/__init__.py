"""Descriptions of plots."""
