"""The ways in which a node can depend on its parents, a file each."""
