"""Roch's claims about the cyclic walk."""
