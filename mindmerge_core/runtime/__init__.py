"""Plumbing: threads and clusters, compilation, counting on bit sets, writing files and checking arguments."""
