"""Reads what a course site handed over, and decides whose each notebook is."""
