"""Scan files."""
