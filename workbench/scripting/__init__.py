"""Running an analysis by its name, as the command line and the Python interface both do."""
