"""Series made of a level, a slope, seasons and noise."""
