"""What to do, what it is worth, and what would change it."""
