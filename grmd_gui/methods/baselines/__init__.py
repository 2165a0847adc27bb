"""The methods that the GRMD paper compares itself with."""
