"""Calibrated matching, this project's own method."""
