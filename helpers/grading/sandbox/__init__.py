"""Runs student code in worker processes that are confined, watched and cleaned up after."""
