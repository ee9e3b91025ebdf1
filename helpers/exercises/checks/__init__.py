"""One module of checks per chapter, each with a list called EXERCISES."""
