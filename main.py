"""Starts Scanmend: the same as the `scanmend` command."""

import sys

from scanmend.app.cli import main

if __name__ == "__main__":
    sys.exit(main())
