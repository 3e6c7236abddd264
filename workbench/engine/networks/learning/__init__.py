"""Learning a network's tables from many rows with gaps."""
