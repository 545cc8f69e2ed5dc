"""Tables of coordinates, such as CSV files."""
