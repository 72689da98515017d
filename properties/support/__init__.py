"""Code that several claim families share. It declares no claim."""
