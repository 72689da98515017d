"""Compiled version of `walks.draw_steps`: the same steps from the same PCG64 generator."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from rwverify.engines.runs.compiled.jit import compile_cached
from rwverify.walks import Steps

_MULTIPLIER = 0x2360ED051FC65DA44385DF649FCCF645


def draw_steps(bits: np.random.PCG64, choices: int, words: int) -> Steps:
    state = bits.state["state"]
    halves = np.array([*divmod(state["state"], 2**64), *divmod(state["inc"], 2**64)], np.uint64)
    steps = np.empty(2 * words, np.uint32)
    count = _fill_steps(steps, halves, np.uint32(choices), np.uint32(2**32 % choices))
    bits.advance(words)
    return steps[:count]


@intrinsic  # type: ignore[untyped-decorator]
def _advance_pcg(typing_context: Any, high: Any, low: Any, inc_high: Any, inc_low: Any) -> Any:
    """Emit one PCG64 step in LLVM IR, because numba has no 128-bit integers."""
    word, wide = ir.IntType(64), ir.IntType(128)

    def emit_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        halves = [builder.zext(argument, wide) for argument in arguments]
        state, inc = (builder.or_(builder.shl(halves[k], wide(64)), halves[k + 1]) for k in (0, 2))
        state = builder.add(builder.mul(state, wide(_MULTIPLIER)), inc)
        result = [builder.trunc(builder.lshr(state, wide(64)), word), builder.trunc(state, word)]
        return context.make_tuple(builder, signature.return_type, result)

    return types.UniTuple(types.uint64, 2)(high, low, inc_high, inc_low), emit_code


@compile_cached
def _fill_steps(
    steps: Steps, halves: NDArray[np.uint64], choices: np.uint32, threshold: np.uint32
) -> int:
    high, low, inc_high, inc_low = halves[0], halves[1], halves[2], halves[3]
    words = steps.view(np.uint64)
    for k in range(len(words)):
        high, low = _advance_pcg(high, low, inc_high, inc_low)
        word, rotation = high ^ low, high >> np.uint64(58)
        words[k] = word >> rotation | word << (-rotation & np.uint64(63))
    rejected = 0
    for k in range(len(steps)):
        rejected += int(np.uint32(steps[k] * choices) < threshold)
    count = len(steps)
    if rejected:
        count = 0
        for k in range(len(steps)):
            steps[count] = steps[k]
            count += int(np.uint32(steps[k] * choices) >= threshold)
    for k in range(count):
        steps[k] = np.uint64(steps[k]) * choices >> np.uint64(32)
    return count
