"""Classes of Boolean functions."""
