"""The command search."""
