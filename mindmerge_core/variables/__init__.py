"""What a variable is: its name in the catalogue, its states and bands, and what a cell means."""
