"""Temporal networks: one step compiled once, and passed forward and back."""
