"""Claims about the learning models."""
