"""Columns become terms, and terms become the design matrix."""
