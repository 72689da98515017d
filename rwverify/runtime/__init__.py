"""Runs users' code: loading it, isolating it in a worker process, and adapting a learner.

`docs/architecture.md` describes the processes.
"""
