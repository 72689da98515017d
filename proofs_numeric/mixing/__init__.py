"""Claims about the mixing time of the uniform walk (Bentov 4.3)."""
