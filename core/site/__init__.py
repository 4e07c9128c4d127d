"""Whole sites: telling walls from their surroundings, lines of sight, and several scans."""
