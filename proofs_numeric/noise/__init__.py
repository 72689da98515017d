"""Claims about the noise sensitivity model (Roch Theorem 4)."""
