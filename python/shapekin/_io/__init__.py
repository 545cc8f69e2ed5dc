"""From files, folders and other libraries' objects to shapes."""
