"""The built-in online learners. The module `rom_dnf` is the learner named `rom-dnf`."""
