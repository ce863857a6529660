"""One user's work, their jobs, and saving them."""
