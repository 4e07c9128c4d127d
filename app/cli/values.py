"""Lengths and lists typed on the command line."""

import argparse


def metres(text: str) -> float:
    value = float(text)
    if not 1e-5 <= value <= 100:
        raise argparse.ArgumentTypeError(f"{text} is not a length from 0.00001 to 100 metres")
    return value


def names(text: str) -> list[str]:
    return text.replace(",", " ").split()
