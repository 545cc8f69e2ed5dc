"""Grouping stored shapes, or the rows of a matrix of dissimilarities."""
