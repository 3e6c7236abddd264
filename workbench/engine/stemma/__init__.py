"""Family trees of manuscripts. Readings are integers: LOST in a lacuna, OMITTED, or a positive code."""

LOST, OMITTED = -1, 0
