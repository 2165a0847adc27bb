"""Retrieval methods, one file each, on the machinery in `core`."""
