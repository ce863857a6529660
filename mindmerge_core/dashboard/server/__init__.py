"""What holds for the whole server: access, routes, errors and the queue of jobs."""
