"""Bayesian network classifiers, trained generatively or discriminatively. The class is always node 0."""
