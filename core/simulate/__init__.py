"""Procedural buildings, what stands in front of them, and a virtual scanner."""
