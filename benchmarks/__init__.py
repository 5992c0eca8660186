"""Timings and peak memory beside other tools. `make bench` runs them all."""
