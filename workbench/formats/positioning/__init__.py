"""Files of positions and floor plans."""
