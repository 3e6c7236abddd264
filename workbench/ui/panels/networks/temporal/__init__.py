"""The timeline of findings, and the commands about time."""
