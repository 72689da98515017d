"""Code shared by several claim families. This package declares no claims."""
