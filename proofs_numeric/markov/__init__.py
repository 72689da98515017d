"""Claims about Markov's and Chebyshev's inequalities (Bentov 4.3, 6 and Appendix C)."""
