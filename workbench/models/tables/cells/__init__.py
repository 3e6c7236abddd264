"""What typed cells mean. Every convention is decided for a whole column, never for a cell or by the locale."""
