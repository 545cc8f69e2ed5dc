"""From an array of pixels to contours. It knows nothing of files or of `Shape`."""
