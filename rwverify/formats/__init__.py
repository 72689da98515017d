"""Target parsers for formulas and for PLA, DIMACS DNF and bnet files."""

from rwverify.formats.loading import load_target
from rwverify.formats.target import Target

__all__ = ["Target", "load_target"]
