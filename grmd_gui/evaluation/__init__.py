"""Ranking measures and significance tests. Every measure gives one value for each query."""
