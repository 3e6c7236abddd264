"""Fill the gaps."""
