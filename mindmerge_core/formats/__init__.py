"""Models, recipes and bands as files, and networks to and from other tools."""
