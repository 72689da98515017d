"""Claims about the read-once DNF learner of section 5.2."""
