"""The systems in the review by Ayyavaraiah and Venkateswarlu."""
