"""Typed options, described once for the command line and the window's forms alike."""

from dataclasses import dataclass, field, fields
from typing import Any

from scanmend.core.errors import RepairError


@dataclass(frozen=True)
class Option:
    """What an interface needs to offer one option. Its type is that of `default`."""

    name: str
    default: bool | int | float | str
    label: str
    help: str
    limits: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()


def option(
    default: bool | int | float | str,
    label: str,
    help: str,
    limits: tuple[float, float] | None = None,
    choices: tuple[str, ...] = (),
) -> Any:
    """A field of an `Options` dataclass."""
    return field(
        default=default,
        metadata={"label": label, "help": help, "limits": limits, "choices": choices},
    )


@dataclass(frozen=True)
class Options:
    """The base of every method's options, which are checked as they are made."""

    @classmethod
    def described(cls) -> list[Option]:
        described: list[Any] = list(fields(cls))
        return [Option(each.name, each.default, **each.metadata) for each in described]

    def __post_init__(self) -> None:
        for each in self.described():
            value = getattr(self, each.name)
            if each.limits and not each.limits[0] <= value <= each.limits[1]:
                low, high = each.limits
                raise RepairError(f"{each.name} is {value}: give a value from {low:g} to {high:g}")
            if each.choices and value not in each.choices:
                raise RepairError(f"{each.name} is {value!r}: choose {', '.join(each.choices)}")
