"""Kept results, alone or side by side."""
