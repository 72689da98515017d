"""Trials a second on the uniform walk, compared with a lean implementation on Python sets."""

from collections.abc import Callable, Iterator
from functools import partial
from random import Random
from time import process_time

import numpy as np

from rwverify.concepts.dnf import Dnf
from rwverify.concepts.read_once import apply_negations
from rwverify.engines.runs.compiled.stepping import draw_steps
from rwverify.engines.runs.run import MAX_CHUNK_SIZE, Run, select_labeller
from rwverify.learners.ro_dnf import RoDnfL
from rwverify.learners.rom_dnf import RomDnfL
from rwverify.points import iter_set_bits
from rwverify.walks import Walk

# With terms of these widths the label is far from constant, so every step of the learner is used.
WIDTHS = {16: 3, 64: 4, 256: 6, 1024: 8}
COMPILED_TRIALS = 100 * MAX_CHUNK_SIZE
REPEATS = 3


def generate_steps(n: int, trials: int) -> list[int]:
    """Return the compiled run's steps. Generating them is excluded from the baselines' time."""
    blocks, steps = Walk.UNIFORM.iter_step_blocks(n, seed=0), []
    while len(steps) < trials:
        steps += next(blocks).tolist()
    return steps[:trials]


def run_set_rom_dnf(target: Dnf, steps: list[int]) -> int:
    """Run ROM-DNF-L and return its mistake count. A point is the set of its true variables."""
    n, terms = target.n, [set(iter_set_bits(term.positive)) for term in target.terms]
    rows = [set(range(n)) for _ in range(n)]
    x: set[int] = set()
    is_satisfied, last_label, mode_b, mistakes = x.issuperset, False, False, 0

    def discard_variables(irrelevant: list[int]) -> None:
        for k in irrelevant:
            rows[k].clear()
        for row in rows:
            row.difference_update(irrelevant)

    def separate_variables(i: int, unneeded: set[int]) -> None:
        rows[i] -= unneeded
        for k in unneeded:
            rows[k].discard(i)

    for i in steps:
        if i == n:
            continue
        if rises := i not in x:
            x.add(i)
        else:
            x.remove(i)
        label, row = any(map(is_satisfied, terms)), rows[i]
        if not row or rises == last_label:
            mistakes += label != last_label
        elif rises:
            if (prediction := row <= x) != label:
                mistakes += 1
                discard_variables([i]) if prediction else separate_variables(i, row - x)
        elif any(map(is_satisfied, filter(None, rows))):
            if not label:
                mistakes += 1
                discard_variables([k for k in range(n) if rows[k] and rows[k] <= x])
        elif unneeded := row - x - {i}:
            if not label:
                mistakes += 1
                separate_variables(i, unneeded)
        elif mode_b != label:
            mistakes, mode_b = mistakes + 1, label
        last_label = label
    return mistakes


def run_set_ro_dnf(target: Dnf, steps: list[int]) -> int:
    """Run the read-once learner and return its mistake count. A point is a set of j and ~j."""
    n = target.n
    terms = [
        {*iter_set_bits(ones), *(~j for j in iter_set_bits(zeros))} for ones, zeros in target.terms
    ]
    rows = [set(range(-n, n)) for _ in range(n)]
    x, resolved = set(range(-n, 0)), {}
    is_satisfied, mode_b = x.issuperset, False
    mistakes = last_label = any(map(is_satisfied, terms))

    def separate_literals(i: int, unneeded: set[int]) -> None:
        rows[i] -= unneeded
        for literal in unneeded:
            rows[max(literal, ~literal)] -= {i, ~i}

    for i in steps:
        if i == n:
            continue
        old = i if i in x else ~i
        x.remove(old)
        x.add(~old)
        label, row = any(map(is_satisfied, terms)), rows[i]
        if i not in resolved:
            if label != last_label:
                mistakes, literal_of_i, resolved[i] = mistakes + 1, old if last_label else ~old, row
                row &= x - {~literal_of_i} | {literal_of_i}
                for other in rows:
                    other.discard(~literal_of_i)
        elif (old in row) != last_label:
            mistakes += label != last_label
        elif not last_label:
            if (row <= x) != label:
                mistakes += 1
                separate_literals(i, row - x)
        elif any(map(is_satisfied, resolved.values())):
            mistakes += not label
        elif unneeded := row - x - {old}:
            if not label:
                mistakes += 1
                separate_literals(i, unneeded)
        elif mode_b != label:
            mistakes, mode_b = mistakes + 1, label
        last_label = label
    return mistakes


def run_walk_only(target: Dnf) -> None:
    """Generate the compiled steps and labels for `target`, with no learner."""
    bits, label = np.random.PCG64(0), select_labeller(target, compiled=True, tabulate=True)
    for _ in range(COMPILED_TRIALS // MAX_CHUNK_SIZE):
        label(0, draw_steps(bits, target.n + 1, MAX_CHUNK_SIZE // 2))


def run_compiled(learner: Callable, target: Dnf, trials: int) -> int:
    return Run(learner(target.n), target, compiled=True).advance(trials).mistakes


def measure_rate(run: Callable[[], object], trials: int) -> float:
    """Return millions of trials per CPU second, for the fastest of `REPEATS` calls of `run`."""
    seconds = []
    for _ in range(REPEATS):
        start = process_time()
        run()
        seconds.append(process_time() - start)
    return trials / min(seconds) / 1e6


def iter_rows() -> Iterator[dict[str, str]]:
    for name, learner, baseline in (
        ("rom-dnf", RomDnfL, run_set_rom_dnf),
        ("ro-dnf", RoDnfL, run_set_ro_dnf),
    ):
        for n, width in WIDTHS.items():
            random = Random(n)
            order = random.sample(range(n), n)
            target = Dnf.from_monotone_terms(
                n, (order[k * width :][:width] for k in range(n // width))
            )
            if learner is RoDnfL:
                target = apply_negations(target, random.getrandbits(n))
            steps = generate_steps(n, min(500_000, 50_000_000 // n))
            if baseline(target, steps) != run_compiled(learner, target, len(steps)):
                raise AssertionError(f"the two implementations of {name} disagree at n = {n}")
            set_rate = measure_rate(partial(baseline, target, steps), len(steps))
            compiled_rate = measure_rate(
                partial(run_compiled, learner, target, COMPILED_TRIALS), COMPILED_TRIALS
            )
            walk_rate = measure_rate(partial(run_walk_only, target), COMPILED_TRIALS)
            yield {
                "Learner": name,
                "n": f"{n:,}",
                "Python sets (million/s)": f"{set_rate:.3g}",
                "rwverify (million/s)": f"{compiled_rate:.0f}",
                "Ratio": f"{compiled_rate / set_rate:,.0f}",
                "Walk and target alone (million/s)": f"{walk_rate:.0f}",
                "Share of that rate": f"{compiled_rate / walk_rate:.0%}",
            }
