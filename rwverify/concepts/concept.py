"""The protocol that every target implements."""

from typing import Protocol


class Concept(Protocol):
    """A Boolean function of n variables."""

    @property
    def n(self) -> int: ...

    def __call__(self, point: int, /) -> bool: ...
