"""SPCNet's options, importable without torch."""

from dataclasses import dataclass

from scanmend.core.options import Options, option


@dataclass(frozen=True)
class SpcNetOptions(Options):
    guesses: int = option(
        24, "Guesses", "poses in which the network completes the scan; they vote", (4, 128)
    )
    symmetry: bool = option(
        True, "Symmetry", "carry measured detail across a plane or round an axis of symmetry"
    )
    floor: bool = option(True, "Set the floor aside", "ignore a floor that the object stands on")
    weights: str = option("", "Weights file", "weights from `scanmend train`, for the shipped ones")
