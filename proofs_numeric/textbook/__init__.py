"""Textbook theorems that other claims assume."""
