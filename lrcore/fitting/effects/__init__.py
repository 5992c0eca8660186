"""A column's effect as readers want it, whatever terms carry it.

Each is a contrast between encoded rows, so it needs no knowledge of crosses or curves.
"""
