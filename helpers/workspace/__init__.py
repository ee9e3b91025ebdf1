"""The learner's own folder: start, reset and doctor."""
