"""Proofs about a traced learner, by induction on its trials, for every n."""
