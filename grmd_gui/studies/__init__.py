"""Comparing, tuning and understanding methods."""
