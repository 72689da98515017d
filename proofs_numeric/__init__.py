"""Claims about numbers and probability."""
