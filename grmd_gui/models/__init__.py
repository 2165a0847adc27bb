"""Experiments, trained models, searching with them, and the model file."""
