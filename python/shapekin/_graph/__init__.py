"""How the stored shapes relate to one another. A *node* is a number among some chosen shapes."""
