"""Suffixes that several formats share. Each module looks inside a file to choose its reader."""
