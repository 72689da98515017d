"""Claims about the cyclic random walk (Roch Theorems 2 and 3)."""
