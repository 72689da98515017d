"""Claim discovery, execution and verdict propagation."""
