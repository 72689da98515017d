"""Claims about the reduction from UROnline to PAC learning."""
