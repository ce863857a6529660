"""The spine: a recipe is learned into a model."""
