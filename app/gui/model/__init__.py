"""What the window shows and does, with no Qt and no VTK in it."""
