"""Reading a target: time and memory against the size of the file."""

import tracemalloc
from collections.abc import Iterator
from functools import partial
from random import Random
from time import process_time

from rwverify.formats.bnet import parse_bnet
from rwverify.formats.dimacs import parse_dimacs
from rwverify.formats.pla import parse_pla

INPUT_COUNT = 100


def generate_pla(line_count: int, random: Random) -> str:
    cubes = ("".join(random.choices("01---", k=INPUT_COUNT)) for _ in range(line_count))
    return f".i {INPUT_COUNT}\n.o 1\n" + "".join(f"{cube} 1\n" for cube in cubes)


def generate_dnf(line_count: int, random: Random) -> str:
    terms = (
        " -".join(map(str, random.sample(range(1, INPUT_COUNT), 25))) for _ in range(line_count)
    )
    return f"p dnf {INPUT_COUNT} {line_count}\n" + "".join(f"{term} 0\n" for term in terms)


def generate_bnet(line_count: int, random: Random) -> str:
    rule = " | ".join(["(v{} & !(v{} | v{}))"] * 4)
    rules = (rule.format(*random.choices(range(line_count), k=12)) for _ in range(line_count))
    return "".join(f"v{index}, {rule}\n" for index, rule in enumerate(rules))


def iter_rows() -> Iterator[dict[str, str]]:
    formats = (
        (generate_pla, partial(parse_pla, output=None)),
        (generate_dnf, parse_dimacs),
        (generate_bnet, partial(parse_bnet, output="v0")),
    )
    for generate, parse in formats:
        for line_count in (100, 1_000, 10_000):
            text = generate(line_count, Random(0))
            start = process_time()
            parse(text, "target")
            seconds = process_time() - start
            tracemalloc.start()
            parse(text, "target")
            _, peak = tracemalloc.get_traced_memory()
            tracemalloc.stop()
            yield {
                "Format": generate.__name__.removeprefix("generate_"),
                "Text (kB)": f"{len(text) / 1e3:,.0f}",
                "CPU time (ms)": f"{seconds * 1e3:,.1f}",
                "Peak memory (kB)": f"{peak / 1e3:,.0f}",
            }
