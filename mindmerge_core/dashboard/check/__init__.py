"""The panels of Validation and Benchmarks."""
