"""Panels that more than one section shows."""
