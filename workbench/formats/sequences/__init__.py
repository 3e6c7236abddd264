"""Files of sequence models."""
