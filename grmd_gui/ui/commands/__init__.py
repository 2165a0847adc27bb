"""What the menus do, where that takes more than one call."""
