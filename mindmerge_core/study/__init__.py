"""A user's models and scenarios, and keeping them on disk."""
