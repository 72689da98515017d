"""Export of the audit's solver queries, and reports of their cross-check."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rich.console import Group, RenderableType

from rwverify.auditing.results import Result
from rwverify.engines.smt.queries import Query
from rwverify.files import write_atomically
from rwverify.terminal import render_data


def _name_query_files(results: Sequence[Result]) -> dict[str, Query]:
    return {
        f"{result.claim.id}_{number:03}.smt2": query
        for result in results
        for number, query in enumerate(result.queries, 1)
    }


def write_queries(results: Sequence[Result], directory: Path) -> int:
    """Write one SMT-LIB file per query to `directory`, and return the number of files."""
    for name, query in (files := _name_query_files(results)).items():
        write_atomically(directory / name, query.smtlib)
    return len(files)


def cross_check_to_json(results: Sequence[Result]) -> dict[str, Any]:
    queries = _name_query_files(results)
    unconfirmed: dict[str, list[dict[str, Any]]] = {"disagreements": [], "undecided": []}
    for file, query in queries.items():
        if not query.is_confirmed:
            row = {"file": file, "name": query.name, "z3": query.answer}
            kind = "disagreements" if query.is_disputed else "undecided"
            unconfirmed[kind].append(row | {"cvc5": query.second_answer})
    confirmed_count = sum(query.is_confirmed for query in queries.values())
    return {"queries": len(queries), "confirmed": confirmed_count, **unconfirmed}


def format_cross_check(results: Sequence[Result]) -> str:
    data = cross_check_to_json(results)
    return (
        f"cvc5 confirmed {data['confirmed']:,} of Z3's {data['queries']:,} answers, disagreed "
        f"with {len(data['disagreements']):,} and left {len(data['undecided']):,} undecided."
    )


def render_cross_check(results: Sequence[Result]) -> RenderableType:
    data = cross_check_to_json(results)
    unconfirmed = [
        {"query": row["file"].removesuffix(".smt2"), "Z3": row["z3"], "cvc5": row["cvc5"]}
        for row in data["disagreements"] + data["undecided"]
    ]
    listing = [render_data(unconfirmed), ""] if unconfirmed else []
    return Group(*listing, format_cross_check(results))
