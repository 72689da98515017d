"""Untrusted proof search: it proposes rules, lemma instances and witnesses for checking."""
