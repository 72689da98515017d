"""Claims about the limits of learning from uniform random walks (Bentov 6)."""
