"""Claims about RVL, the junta learner of chapter 4."""
