"""What the actions do where that takes a question to the user: plain functions of the window."""
