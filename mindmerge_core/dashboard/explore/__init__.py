"""The panels of What if, Network and Lab rules."""
