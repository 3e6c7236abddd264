"""Decisions and utilities in the Network panel."""
