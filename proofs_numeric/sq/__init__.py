"""Claims about second-order statistical queries (Roch Lemma 2 and Theorem 1)."""
