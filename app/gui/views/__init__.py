"""The 3D view, the orthographic panel and the charts."""
