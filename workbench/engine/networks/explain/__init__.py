"""How beliefs depend on findings, arcs and probabilities."""
