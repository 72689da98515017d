"""Claims about converting an online learner to a PAC learner (Bentov Appendix B)."""
