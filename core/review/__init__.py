"""Reviewing, correcting and measuring a repair."""
