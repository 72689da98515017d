"""Claims about ROM-DNF-L, the read-once monotone DNF learner of section 5.1."""
