"""Decision lists whose conditions are single literals."""

from dataclasses import dataclass
from typing import NamedTuple

from rwverify.points import format_variable, to_mask


class Rule(NamedTuple):
    """A rule that returns `output` if `variable` equals `bit`."""

    variable: int
    bit: bool
    output: bool

    def __str__(self) -> str:
        return f"if {format_variable(self.variable)} = {self.bit:d} then {self.output:d}"


@dataclass(frozen=True)
class DecisionList:
    n: int
    rules: tuple[Rule, ...]
    default: bool

    def __call__(self, point: int) -> bool:
        outputs = (output for variable, bit, output in self.rules if point >> variable & 1 == bit)
        return next(outputs, self.default)

    @property
    def variables(self) -> int:
        return to_mask(rule.variable for rule in self.rules)

    def __str__(self) -> str:
        return " else ".join([*map(str, self.rules), f"{self.default:d}"])
