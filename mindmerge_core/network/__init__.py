"""The Bayesian network, and exact answers from it."""
