"""The window and the command line. Geometry lives in `scanmend.core`."""
