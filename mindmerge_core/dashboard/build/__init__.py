"""The panels of Cohort, Bands and Ensemble."""
