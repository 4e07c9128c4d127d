"""How the model says that it changed, without Qt."""

from collections.abc import Callable
from typing import Any


class Event:
    def __init__(self) -> None:
        self._listeners: list[Callable[..., object]] = []

    def connect(self, listener: Callable[..., object]) -> None:
        self._listeners.append(listener)

    def emit(self, *values: Any) -> None:
        for listener in list(self._listeners):
            listener(*values)
