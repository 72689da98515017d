"""Roch's claims about the noise sensitivity model."""
