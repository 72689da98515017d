"""Claims about the uniform, lazy and simple walks on the cube (Bentov 2.4)."""
