"""A module for each command: its arguments, its help, and the library calls that it makes."""
