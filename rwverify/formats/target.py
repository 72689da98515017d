"""The `Target` type that every format parser returns, and the limits on its size."""

from dataclasses import dataclass

from rwverify.concepts.dnf import Dnf
from rwverify.concepts.expression import Expression
from rwverify.points import format_variable

MAX_VARIABLES = 10_000
MAX_TERMS = 100_000
MAX_NESTING = 2_000


@dataclass(frozen=True)
class Target:
    """A concept and the names of its n variables."""

    concept: Dnf | Expression
    names: tuple[str, ...]

    @property
    def n(self) -> int:
        return self.concept.n

    def name(self, variable: int) -> str:
        return self.names[variable]

    def __str__(self) -> str:
        return self.concept.formula(self.name)


def build_default_names(n: int) -> tuple[str, ...]:
    return tuple(map(format_variable, range(n)))
