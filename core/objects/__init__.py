"""Completing a scanned object: its floor and pose, SPCNet's guesses, and their common surface."""
