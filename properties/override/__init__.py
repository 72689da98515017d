"""Claims about the override property."""
