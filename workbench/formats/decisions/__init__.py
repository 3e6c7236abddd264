"""Decision and utility nodes in network files."""
