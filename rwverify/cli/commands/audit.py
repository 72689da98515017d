import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from rwverify.cli import options
from rwverify.cli.shared import check_destination, print_json
lazy from rwverify.auditing.api import audit
lazy from rwverify.auditing.catalogue import normalize_selector, select_claims
lazy from rwverify.files import translate_os_errors, write_atomically
lazy from rwverify.reports import audit as view
lazy from rwverify.reports import audit_queries
lazy from rwverify.reports.audit_page import render_page
lazy from rwverify.terminal import print_renderables, show_progress

_SELECTOR_HELP = "A claim id, an id's prefix, or a Python file of your own claims."


def run_command(
    selectors: Annotated[
        list[str] | None, Argument(metavar="[SELECTOR]...", help=_SELECTOR_HELP)
    ] = None,
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Write a page that works offline.")
    ] = None,
    smt: Annotated[
        Path | None, Option(metavar="DIR", help="Write each solver query as SMT-LIB.")
    ] = None,
    cross_check: Annotated[
        bool, Option("--cross-check", help="Have cvc5 decide each solver query again.")
    ] = False,
    seed: Annotated[
        int, Option(min=0, envvar="RWVERIFY_SEED", help="The seed of every sampled claim.")
    ] = 0,
    timeout: Annotated[
        float, Option(metavar="S", help="The CPU seconds that one claim may take in a worker.")
    ] = 300.0,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    json: options.Json = False,
) -> None:
    """Check the papers' claims, or your own."""
    os.environ["RWVERIFY_SEED"] = str(seed)
    selection = select_claims(selectors := selectors or [])
    if smt:
        with translate_os_errors(f"make the directory {smt}"):
            smt.mkdir(parents=True, exist_ok=True)
    check_destination(html)
    with show_progress("Checking claims") as progress:
        results = audit(
            selection,
            jobs=jobs,
            scheduler=scheduler,
            keep_queries=smt is not None,
            cross_check=cross_check,
            timeout=timeout,
            progress=progress,
        )

    written = []
    if smt:
        written.append(f"Wrote {audit_queries.write_queries(results, smt):,} queries to {smt}.")
    if html:
        write_atomically(html, render_page(results, seed=seed, cross_check=cross_check))
        written.append(f"Wrote {html}.")
    if json:
        print_json(view.to_json(results, seed=seed, cross_check=cross_check))
    else:
        named = set(map(normalize_selector, selectors))
        print_renderables(view.render_overview(results, scopes=bool(selectors)))
        for result in results:
            if named & {result.claim.id, result.claim.repairs} or result.exit_code:
                print_renderables("", view.render_details(result))
        if cross_check:
            print_renderables("", audit_queries.render_cross_check(results))
        print_renderables("", *written, view.format_summary(results))
    raise Exit(results.exit_code)
