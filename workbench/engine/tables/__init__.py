"""Mathematics on single columns."""
