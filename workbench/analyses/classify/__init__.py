"""Training, comparing and applying classifiers."""
