"""The steps that prepare a table. Each is an `Operation`; `replay` runs a recipe of them."""
