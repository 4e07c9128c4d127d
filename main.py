"""Starts Scanmend: the same as the `scanmend` command. The installed bundles start here too."""

import multiprocessing
import sys

from scanmend.app.cli import main

if __name__ == "__main__":
    multiprocessing.freeze_support()
    sys.exit(main())
