"""YOLO's label files, and the files around them that say what they mean."""
