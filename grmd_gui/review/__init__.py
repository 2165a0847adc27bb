"""Finding what is probably wrong in a dataset: labels, captions and duplicates."""
