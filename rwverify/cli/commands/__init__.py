"""One module per command. Each defines `run_command`, and imports its engine lazily."""
