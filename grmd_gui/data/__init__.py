"""Datasets: what was read, how it is split, and one reader per format."""
