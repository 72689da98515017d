"""The machinery that decides things. No engine knows a claim."""
