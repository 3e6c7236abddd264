"""What is open, how it changes, and how it is saved."""
