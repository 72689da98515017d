"""The numba kernel of the Walsh-Hadamard transform. It is compiled only for large tables."""

from numba import njit

from rwverify.grid import Reals


@njit  # type: ignore[untyped-decorator]
def apply_butterflies(table: Reals, stride: int) -> None:
    """Transform `table` in place along each variable of at least `stride`, two per pass."""
    # Cache blocking: complete each block that fits a cache level before starting the next.
    for block_size in (min(stride << 8, table.size), min(stride << 12, table.size), table.size):
        for start in range(0, table.size, block_size):
            step = stride
            while step < block_size:
                for low in range(start, start + block_size, 4 * step):
                    high = low + 2 * step
                    a, b = table[low : low + step], table[low + step : high]
                    c, d = table[high : high + step], table[high + step : high + 2 * step]
                    for j in range(step):
                        p, q, r, s = a[j] + b[j], a[j] - b[j], c[j] + d[j], c[j] - d[j]
                        a[j], b[j], c[j], d[j] = p + r, q + s, p - r, q - s
                step *= 4
        stride = block_size
