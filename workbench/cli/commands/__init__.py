"""One module for each subcommand, so that each imports only what it needs. It defines `COMMAND`."""
