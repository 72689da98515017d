"""Claims about Fourier analysis on [b]^n (Roch 2.2)."""
