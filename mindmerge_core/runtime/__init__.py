"""Running work: threads and clusters, compilation, counting on bit sets, and writing files."""
