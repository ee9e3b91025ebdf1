"""The check engine, the checks of each chapter, and progress."""
