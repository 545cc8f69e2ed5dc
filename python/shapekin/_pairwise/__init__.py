"""Comparing shapes that are in hand, two at a time, without a database."""
