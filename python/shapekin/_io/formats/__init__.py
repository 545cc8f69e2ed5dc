"""A module or folder for each file format. No format imports another."""
