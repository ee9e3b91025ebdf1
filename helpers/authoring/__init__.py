"""Notebooks, slides and handouts, built from the chapter sources."""
