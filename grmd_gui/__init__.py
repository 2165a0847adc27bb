"""GRMD Explorer: image–text retrieval."""
