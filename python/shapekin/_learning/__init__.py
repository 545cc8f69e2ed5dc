"""Learning from the labels in the stored shapes' metadata."""
