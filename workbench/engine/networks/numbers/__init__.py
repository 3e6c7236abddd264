"""Number nodes: each is normal about a linear function of its numeric parents, for every state of its discrete ones."""
