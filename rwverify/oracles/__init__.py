"""Example oracles. Each keeps its target private, returns batches and counts its examples."""
