"""Beliefs, fits and arcs of networks whose nodes repeat over time."""
