"""Fills the gaps of a table of numbers and labels, with no model given: by best guesses, or by draws."""
