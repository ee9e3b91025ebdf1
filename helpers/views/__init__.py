"""HTML and plain-text views of messages and diagnoses, and the labs."""
