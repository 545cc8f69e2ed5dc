"""Finding the stored shapes nearest to a query, or to one another."""
