"""Claims about the DNF reductions of chapter 6."""
