"""The options of the learned facade methods, importable without torch."""

from dataclasses import dataclass

from scanmend.core.options import Options, option


@dataclass(frozen=True)
class LearnedOptions(Options):
    pixel: float = option(
        0.0, "Pixel size (m)", "pixel size in metres; 0 takes it from the scan", (0.0, 0.5)
    )
    weights: str = option("", "Weights file", "weights from `scanmend train`, for the shipped ones")


@dataclass(frozen=True)
class Pix2PixOptions(LearnedOptions):
    neighbours: int = option(1, "Depth neighbours", "measured pixels averaged for a depth", (1, 50))
    nearest_features: bool = option(
        True, "Nearest-neighbour channels", "show the network each gap's nearest measured pixel"
    )
    colour_smoothing: bool = option(
        True, "Colour smoothing", "colour a filled pixel from its 10 nearest measured ones"
    )


@dataclass(frozen=True)
class StructureOptions(LearnedOptions):
    repeats: bool = option(True, "Repetition", "copy from where the facade repeats")
    mirrors: bool = option(True, "Symmetry", "copy across the facade's axes of symmetry")
