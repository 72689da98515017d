"""The record of a query that Z3 decided, and of its cross-check by cvc5."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Query:
    """`answer` is Z3's, sat or unsat. `second_answer` is cvc5's, or why it gave none.

    `is_unreadable` is true if cvc5 cannot parse `smtlib`.
    """

    name: str
    smtlib: str
    answer: str
    second_answer: str | None = None
    is_unreadable: bool = False

    @property
    def is_confirmed(self) -> bool:
        return self.second_answer == self.answer

    @property
    def is_disputed(self) -> bool:
        return {self.answer, self.second_answer} == {"sat", "unsat"}
