"""Enumeration and sampling of read-once DNFs. No term is empty, so constant 1 is excluded."""

from collections.abc import Iterator
from random import Random

from rwverify.concepts.dnf import Dnf, Term


def iter_monotone_targets(n: int) -> Iterator[Dnf]:
    """Iterate over all read-once monotone DNFs on `n` variables, by increasing literal count."""
    partitions: list[tuple[int, ...]] = [()]
    for bit in (1 << variable for variable in range(n)):
        partitions += [
            (*terms[:index], sum(terms[index : index + 1]) | bit, *terms[index + 1 :])
            for terms in partitions
            for index in range(len(terms) + 1)
        ]
    partitions.sort(key=lambda terms: sum(terms).bit_count())
    return (Dnf(n, tuple(map(Term, terms))) for terms in partitions)


def iter_signed_targets(n: int) -> Iterator[Dnf]:
    """Yield every read-once DNF on `n` variables."""
    for target in iter_monotone_targets(n):
        for negated in range(1 << n):
            if not negated & ~target.variables:
                yield apply_negations(target, negated)


def apply_negations(target: Dnf, negated: int) -> Dnf:
    """Return `target` with exactly the variables in the bitmask `negated` negated."""
    masks = (term.variables for term in target.terms)
    return Dnf(target.n, tuple(Term(mask & ~negated, mask & negated) for mask in masks))


def sample_monotone_target(n: int, random: Random) -> Dnf:
    """Sample a read-once monotone DNF with random term widths and relevant variable count."""
    relevant = random.sample(range(n), random.choice([n, random.randint(0, n)]))
    max_width = random.choice([1, 2, 3, 4, n])
    terms = []
    while relevant:
        width = random.randint(1, max_width)
        terms.append(relevant[:width])
        del relevant[:width]
    return Dnf.from_monotone_terms(n, terms)
