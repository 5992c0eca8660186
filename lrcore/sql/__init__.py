"""Writes SQL for several databases. It knows nothing of models."""
