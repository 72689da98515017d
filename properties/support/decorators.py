"""Decorators that turn one function into a claim's check and its negative control."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from rwverify.claims import Claim
from rwverify.verdicts import Outcome, Witness, exhaust

type Faults = Iterable[Witness | None]  # One item per case: a witness, or None if the case passes.


def add_negative_control(**arguments: object) -> Callable[[Claim], Claim]:
    """Use the claim's own check, with `arguments` in place of its defaults, as negative control."""

    def decorate_claim(declared: Claim) -> Claim:
        check: Callable[..., Outcome] = declared.check
        return replace(declared, neighbour=partial(check, **arguments))

    return decorate_claim


def exhaust_cases[**P](scope: str) -> Callable[[Callable[P, Faults]], Callable[P, Outcome]]:
    """Turn a generator of `Faults` into a check that exhausts it. `scope` describes the cases."""
    return lambda generate: lambda *args, **kwargs: exhaust(generate(*args, **kwargs), scope=scope)
