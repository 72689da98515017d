"""Benchmarks of rwverify against comparable tools. Run `python -m benchmarks`."""
