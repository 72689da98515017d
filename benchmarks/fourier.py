"""Walsh-Hadamard transforms and influences of a random truth table, compared with boofun."""

from collections.abc import Callable, Iterator
from functools import partial
from time import process_time
from timeit import timeit
from typing import Any

import numpy as np
lazy import boofun
lazy from boofun.analysis import SpectralAnalyzer
lazy from boofun.core.optimizations import fast_walsh_hadamard_numba

from rwverify.fourier import influences, spectrum, walsh_hadamard

SIZES = (16, 20, 22)


def compare_cpu_times(
    workload: str, n: int, run: Callable[[], Any], run_boofun: Callable[[], Any], *, scale: int = 1
) -> dict[str, str]:
    """Return the minimum CPU times of interleaved runs, after a warm-up that compares results."""
    difference = np.abs(run() / scale - run_boofun()).max()
    times = [
        [timeit(function, timer=process_time, number=1) for function in (run, run_boofun)]
        for _ in range(30 if n < 20 else 5)
    ]
    rwverify_time, boofun_time = np.min(times, axis=0)
    return {
        "Work": workload,
        "n": str(n),
        "rwverify, CPU ms": f"{1000 * rwverify_time:.3g}",
        "boofun, CPU ms": f"{1000 * boofun_time:.3g}",
        "Speed-up": f"{boofun_time / rwverify_time:.1f}",
        "Largest difference": f"{difference:.0e}" if difference else "0",
    }


def iter_rows() -> Iterator[dict[str, str]]:
    truth = np.random.default_rng(0).integers(2, size=1 << 12).astype(bool)
    run = partial(spectrum, 1 - 2 * truth.astype(np.int8))
    yield compare_cpu_times("spectrum", 12, run, lambda: boofun.create(truth).fourier())
    for n in SIZES:
        generator = np.random.default_rng(n)
        truth = generator.integers(2, size=1 << n).astype(bool)
        tables = {"Boolean": 1 - 2 * truth.astype(np.int8), "real": generator.normal(size=1 << n)}
        for kind, table in tables.items():
            transforms = partial(walsh_hadamard, table), partial(fast_walsh_hadamard_numba, table)
            workload = f"transform of a {kind} table (both in numba)"
            yield compare_cpu_times(workload, n, *transforms, scale=1 << n)
        # In its default, packed storage boofun does not use its numba routine.
        analyzer = SpectralAnalyzer(boofun.create(truth, storage="dense"))
        run_boofun = partial(analyzer.influences, force_recompute=True)
        yield compare_cpu_times("influences", n, partial(influences, truth), run_boofun)
