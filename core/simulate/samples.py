"""The scans in File > Open Sample. Each is made afresh from a seed."""

from dataclasses import dataclass

from scanmend.core.scan import Scan
from scanmend.core.turns import turn_about_z

# Somewhere in a UTM zone, so that the samples have a survey's large coordinates.
_ORIGIN = (512_300.0, 5_403_200.0, 240.0)
_HEADING = 0.5


@dataclass(frozen=True)
class Sample:
    title: str
    seed: int
    size: tuple[float, float]
    spacing: float
    has_colour: bool = True


SAMPLES = {
    "apartments": Sample("Apartments behind trees", 14, (26, 16), 0.03),
    "shops": Sample("Shop fronts", 7, (26, 16), 0.035),
    "office": Sample("Office, intensity only", 9, (26, 16), 0.05, has_colour=False),
}


def make_sample(name: str, complete: bool = False) -> Scan:
    """The sample as measured or, if `complete`, with nothing hidden: its truth."""
    from scanmend.core.simulate.facades import simulate_facade

    sample = SAMPLES[name]
    facade = simulate_facade(sample.seed, sample.spacing, sample.size, hidden_share=0.25)
    cloud = facade.truth if complete else facade.measured
    assert cloud.colour is not None and cloud.intensity is not None
    xyz = cloud.xyz @ turn_about_z(_HEADING) + _ORIGIN
    channels = ("red", "green", "blue")
    fields = dict(zip(channels, cloud.colour.T.copy(), strict=True)) if sample.has_colour else {}
    return Scan(
        xyz,
        fields | {"intensity": cloud.intensity},
        colour_fields=channels if sample.has_colour else None,
        intensity_field="intensity",
        unit=1.0,
    )
