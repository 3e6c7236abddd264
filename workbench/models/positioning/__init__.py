"""Sites, their maps and their floor plans."""
