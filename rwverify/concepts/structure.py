"""Semantic properties of a Boolean function, as computed by `engines.structure`."""

from dataclasses import dataclass

from rwverify.concepts.dnf import Dnf


@dataclass(frozen=True)
class Structure:
    """Class membership. Each `why_not_*` is the reason for non-membership, or None for a member."""

    relevant: int
    read_once: Dnf | None
    why_not_read_once: str | None = None
    why_not_read_once_monotone: str | None = None
