"""What a table's columns mean for its rows: subjects, counts, time, limit flags and missing codes."""
