"""Inside a worker: rebuilds each answer from a notebook's cells and runs it on its cases."""
