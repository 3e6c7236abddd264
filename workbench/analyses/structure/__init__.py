"""Models learned from a table alone: arcs and hidden classes."""
