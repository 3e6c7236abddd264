"""The manual in docs/, shown offline."""
