"""Claims about the reduction from UROnline learning to uniform-walk learning."""
