"""Paths, settings and translation."""
