"""Five ipywidgets labs, one to a module, and the parts that they share."""
