"""Weights, icons and themes that ship with Scanmend."""

from pathlib import Path

FOLDER = Path(__file__).parent
