"""Claims about the coupon collector's problem and its stopping rule (Bentov Lemma 3)."""
