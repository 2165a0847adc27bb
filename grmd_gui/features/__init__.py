"""Image and text encoders, and their cache: a dataset in, features out."""
