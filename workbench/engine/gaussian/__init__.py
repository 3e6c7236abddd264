"""Jointly normal numbers, some missing and some known only to lie within limits.

`Cells` are arranged once into `Block`s. Conditioning a block on `Gaussians` gives `Conditionals`: each row's density,
the expected `Moments`, and the means, variances and draws of what is unknown. `MixtureRows` does so for a table.
"""
