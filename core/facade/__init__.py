"""Finding walls and filling their shadows."""
