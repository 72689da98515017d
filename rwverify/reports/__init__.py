"""Terminal, JSON, HTML and plot output of the commands' results."""
