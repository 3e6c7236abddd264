"""Fill the gaps: a whole table at once, with no model to build first."""
