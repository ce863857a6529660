"""Fitting a known graph's tables, and the outcome's model."""
