"""Search: among vectors, and from text."""
