"""Claims about Theorem 1, the reduction from walk learning to Online learning."""
