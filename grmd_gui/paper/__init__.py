"""A study: one TOML file that describes a paper's tables and figures, and making them."""
