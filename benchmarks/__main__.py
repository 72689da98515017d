"""Print the tables of docs/benchmarks.md: those named in the arguments, or all by default."""

import os
import sys
from importlib import import_module

TABLES = (
    *("superset", "walks", "chains", "inequalities", "fourier"),
    *("sieves", "mutants", "edits", "readers", "commands"),
)


def main(names: list[str]) -> None:
    if unknown := set(names) - set(TABLES):
        sys.exit(f"unknown table {min(unknown)!r}: choose one of {', '.join(TABLES)}")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for name in names or TABLES:
        module = import_module(f"benchmarks.{name}")
        print(f"## {module.__doc__.splitlines()[0].rstrip('.')}\n")
        for index, row in enumerate(module.iter_rows()):
            if not index:
                print(_format_row(row), "|" + "---|" * len(row), sep="\n")
            print(_format_row(row.values()), flush=True)
        print()


def _format_row(cells) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


if __name__ == "__main__":
    main(sys.argv[1:])
