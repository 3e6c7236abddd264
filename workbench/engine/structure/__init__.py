"""Finds the arcs of a network from cases."""
