"""Hidden classes behind categories and numbers, with gaps, limits and counts.

`MixedRows` holds the table. `fit_mixture` or `MixtureLearning` gives a `Mixture`, which completes or draws the gaps of
any rows. `choice` decides how many classes there are.
"""
