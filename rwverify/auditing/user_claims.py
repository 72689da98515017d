"""Lists and runs claims in a worker process, so that a user's file is never imported here."""

import re
import sys
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, fields
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any
from uuid import uuid4

from rwverify.auditing.results import run_claim
from rwverify.claims import Claim, check_claims_named, list_claims
from rwverify.declarations import DECLARATIONS
from rwverify.engines.smt.queries import Query
from rwverify.errors import InputError
from rwverify.runtime.client import LIBRARY_KEY, run_in_worker
from rwverify.runtime.protocol import WorkerError, WorkerOptions, format_location
from rwverify.runtime.user_modules import UserModule
from rwverify.runtime.worker import send_event
from rwverify.user_files import is_user_namespace
from rwverify.verdicts import Outcome, Verdict
lazy from rwverify.engines.solver import record_queries

CLAIM_TIMEOUT_SECONDS = 300.0

# A proxy, the file that declares the claim with its index there, and whether that is installed.
type LoadedClaim = tuple[Claim, tuple[str | None, int], bool]
type Statements = Mapping[str, str]  # By claim id.
type ClaimResults = dict[str, tuple[Outcome, list[Query]]]


@dataclass(frozen=True)
class ClaimModule:
    """A user's module, or the name of a suite's. `key` is that of the workers that import it."""

    module: UserModule | str
    key: str = LIBRARY_KEY

    def load_module(self) -> ModuleType:
        if isinstance(self.module, str):
            return import_module(self.module)
        self.module.check_files_unchanged()  # A check may read its own directory.
        return self.module.load()

    def run_claim(self, id: str, statement: str) -> Outcome:
        return self.run_claims({id: statement})[id][0]

    def run_claims(
        self, statements: Statements, record: bool = False, timeout: float = CLAIM_TIMEOUT_SECONDS
    ) -> ClaimResults:
        """Run the claims in a worker; one that kills it is `unknown`. `record` keeps queries."""
        results: ClaimResults = {}
        options = WorkerOptions(timeout=timeout, key=self.key, shows_output=True)
        while pending := {id: text for id, text in statements.items() if id not in results}:
            task = partial(self.run_in_process, pending, record, send_event)
            try:
                run_in_worker(task, options, on_event=results.update)
            except WorkerError as error:
                failed = next(id for id in pending if id not in results)
                results[failed] = to_unknown_outcome(error), []
        return results

    def run_in_process(
        self, statements: Statements, record: bool, report: Callable[[ClaimResults], None]
    ) -> None:
        claims = {claim.id: claim for claim in list_claims(self.load_module())}
        for id, statement in statements.items():
            if id not in claims or _list_words(claims[id].statement) != _list_words(statement):
                raise InputError(
                    f"a worker does not find {id} as it is stated here: make its statement the "
                    "same on every import, and give a cluster the same rwverify and environment"
                )
            with ExitStack() as stack:
                queries = stack.enter_context(record_queries()) if record else []
                outcome = run_claim(claims[id])
            report({id: (outcome, queries)})


@dataclass(frozen=True)
class _RenderedFormula:
    text: str
    mathml: str
    gloss: str

    def __str__(self) -> str:
        return self.text

    def to_mathml(self) -> str:
        return self.mathml


def to_unknown_outcome(error: WorkerError) -> Outcome:
    return Outcome(Verdict.UNKNOWN, f"the check {error.cause}{format_location(error.stack)}")


def load_claims_file(path: Path) -> tuple[ClaimModule, list[LoadedClaim]]:
    owner = ClaimModule(module := UserModule.from_path(path), uuid4().hex)
    options = WorkerOptions(timeout=CLAIM_TIMEOUT_SECONDS, key=owner.key, shows_output=True)
    try:
        return run_in_worker(partial(_describe_claims, owner, path), options)
    except WorkerError as error:
        raise module.to_input_error(error) from None


def _describe_claims(owner: ClaimModule, path: Path) -> tuple[ClaimModule, list[LoadedClaim]]:
    check_claims_named(module := owner.load_module())
    if not (claims := list_claims(module)):
        raise InputError(f"{path} declares no claim: assign one to a name at its top level")
    # An import moves a finished module to the end, so the first that binds a claim declared it.
    origins: dict[Claim, tuple[tuple[str | None, int], bool]] = {}
    for each in list(sys.modules.values()):
        if type(each) is ModuleType and (DECLARATIONS in vars(each) or each is module):
            is_installed = not is_user_namespace(vars(each))
            for index, claim in enumerate(list_claims(each)):
                origins.setdefault(claim, ((each.__file__, index), is_installed))
    return owner, [(_create_proxy(owner, claim), *origins[claim]) for claim in claims]


def _create_proxy(owner: ClaimModule, claim: Claim) -> Claim:
    """Return a picklable copy of `claim`. Its check runs the original and its negative control."""
    statement: Any = str(claim.statement)
    check = partial(owner.run_claim, claim.id, statement)
    if to_mathml := getattr(claim.statement, "to_mathml", None):
        statement = _RenderedFormula(statement, to_mathml(), getattr(claim.statement, "gloss", ""))
    values = {field.name: getattr(claim, field.name) for field in fields(Claim)}
    values.update(source=str(claim.source), statement=statement, check=check, neighbour=None)
    return Claim(**values)


def _list_words(statement: object) -> list[str]:
    """Sort the words, since each process prints a set in its own order."""
    return sorted(re.findall(r"\w+|\S", str(statement)))
