"""Tools for working on lrcore."""
