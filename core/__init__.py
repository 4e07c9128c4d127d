"""Reading, repairing and writing scans, with no interface code."""
