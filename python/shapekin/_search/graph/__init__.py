"""How the stored shapes relate to one another: neighbours, copies, duplicates and re-ranking.

A *node* is a shape's number among the shapes that were selected, counted in order of insertion.
"""
