"""Roch's claims about statistical queries."""
