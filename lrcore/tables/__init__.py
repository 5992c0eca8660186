"""Bytes become a typed table, with a record of what was decided on the way."""
