"""Collects each claim as a pytest item, from the suites and from test modules."""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any, cast

import pytest

from rwverify.auditing.catalogue import add_dependencies, find_suite_module, load_suites
from rwverify.auditing.results import propagate_verdicts, run_claim
from rwverify.claims import Claim, check_claims_named, list_claims
from rwverify.declarations import DECLARATIONS
from rwverify.verdicts import ExitCode, Outcome
lazy from rwverify.auditing.live_claims import run_live_claim
lazy from rwverify.reports.audit import render_details
lazy from rwverify.terminal import render_text

_OUTCOMES = pytest.StashKey[dict[Claim, Outcome]]()
_MODULE_CLAIMS = pytest.StashKey[list[Claim]]()


def _get_import_name(path: Path) -> str | None:
    """Return the import name of the file `path` if it belongs to an installed suite."""
    for suite in load_suites():
        for root in suite.__path__:
            if path.suffix == ".py" and path.is_relative_to(root):
                parts = path.relative_to(root).with_suffix("").parts
                return ".".join((suite.__name__, *parts)).removesuffix(".__init__")
    return None


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    return SuiteModule.from_parent(parent, path=file_path) if _get_import_name(file_path) else None


@pytest.hookimpl(wrapper=True)
def pytest_pycollect_makemodule(module_path: Path) -> Any:
    """Keep pytest from importing a suite's file again, under another name, when it is named."""
    module = yield
    return None if _get_import_name(module_path) else module


def pytest_pycollect_makeitem(
    collector: pytest.Module, name: str, obj: object
) -> pytest.Item | None:
    is_claim = issubclass(type(obj), Claim)  # `isinstance` would evaluate a lazy proxy.
    if (is_claim or name == DECLARATIONS) and _MODULE_CLAIMS not in collector.stash:
        check_claims_named(module := collector.module)
        collector.stash[_MODULE_CLAIMS] = list_claims(module)
    if is_claim:
        return ClaimItem.from_parent(collector, name=cast(Claim, obj).id, claim=obj)
    return None


class SuiteModule(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        check_claims_named(module := import_module(str(_get_import_name(self.path))))
        for claim in list_claims(module):
            yield ClaimItem.from_parent(self, name=claim.id, claim=claim)


class ClaimItem(pytest.Item):
    """A user's claim runs in a worker, and a suite's runs in pytest's own process."""

    def __init__(self, *, claim: Claim, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.claim = claim

    def runtest(self) -> None:
        siblings = self.parent.stash.get(_MODULE_CLAIMS, []) if self.parent else []
        claims = add_dependencies([self.claim], known=siblings)
        claims = claims[: claims.index(self.claim) + 1]  # Its repairs are items of their own.
        outcomes = self.config.stash.setdefault(_OUTCOMES, {})
        for claim in claims:
            if claim in outcomes:
                continue
            if find_suite_module(claim):
                outcomes[claim] = run_claim(claim)
            else:
                outcomes[claim] = run_live_claim(claim, key=f"pytest {self.path}")
        result = propagate_verdicts(claims, {claim.id: outcomes[claim] for claim in claims})[-1]
        self.user_properties.append(("verdict", result.outcome.verdict.value))
        if result.exit_code is not ExitCode.HOLDS:
            pytest.fail(render_text(render_details(result)), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.claim.id
