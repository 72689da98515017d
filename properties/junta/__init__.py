"""Claims about juntas."""
