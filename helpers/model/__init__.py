"""The offline provider, scripted fakes, and the choice of a real provider."""
