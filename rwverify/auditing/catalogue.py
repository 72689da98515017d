"""Discovery of claims, and their selection by id, prefix or file.

A claim's family is its id up to the first dot. A suite keeps the family `rom-dnf` in the subpackage
`rom_dnf`, or in modules named `rom_dnf` or `rom_dnf_*`, so that checking one claim imports only its
own family.
"""

import pkgutil
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from itertools import filterfalse
from pathlib import Path
from types import ModuleType

from rwverify.claims import Claim, list_claims
from rwverify.errors import InputError
from rwverify.user_files import is_file_name
lazy from rwverify.auditing.user_claims import ClaimModule, load_claims_file

type _UserModules = dict[Claim, list[ClaimModule]]


@cache
def load_suites() -> tuple[ModuleType, ...]:
    return tuple(entry.load() for entry in entry_points(group="rwverify.suites"))


def import_suite_modules(prefix: str) -> list[ModuleType]:
    family = prefix.partition(".")[0].replace("-", "_")
    modules = sorted(
        (module.name, suite.__name__)
        for suite in load_suites()
        for module in pkgutil.iter_modules(suite.__path__)
        if not family or f"{module.name}_".startswith(f"{family}_")
    )
    return [module for name, suite in modules for module in _import_tree(f"{suite}.{name}")]


def _import_tree(name: str) -> Iterator[ModuleType]:
    """Import the module `name` and, if it is a package, every module below it."""
    yield (module := import_module(name))
    for child in pkgutil.iter_modules(getattr(module, "__path__", ())):
        yield from _import_tree(f"{name}.{child.name}")


def _merge_unique(groups: Iterable[Iterable[Claim]]) -> list[Claim]:
    return list(dict.fromkeys(claim for claims in groups for claim in claims))


def list_built_in_claims(prefix: str = "") -> list[Claim]:
    """Return the installed claims of the family of `prefix`; by default, of every family."""
    return _merge_unique(map(list_claims, import_suite_modules(prefix)))


class Selection(list[Claim]):
    """Selected claims, with the files that hold each of the user's own."""

    def __init__(self, claims: Iterable[Claim], user_modules: _UserModules) -> None:
        super().__init__(claims)
        self._user_modules = user_modules

    def find_modules(self, claim: Claim) -> list[ClaimModule]:
        return self._user_modules.get(claim) or [ClaimModule(find_suite_module(claim) or "")]


def find_suite_module(claim: Claim) -> str | None:
    """Return the name of the installed module that declares `claim`, if there is one."""
    modules = import_suite_modules(claim.id)
    return next((module.__name__ for module in modules if claim in list_claims(module)), None)


def select_claims(selectors: Sequence[str]) -> Selection:
    """Return the claims that match `selectors` or, if it is empty, every installed claim."""
    user_modules = _load_files(map(Path, filter(is_file_name, selectors)))
    prefixes = filterfalse(is_file_name, selectors)
    matches = [_find_matches(prefix, list(user_modules)) for prefix in prefixes]
    if selected := _merge_unique([user_modules, *matches]) if selectors else list_built_in_claims():
        return Selection(selected, user_modules)
    raise InputError("no suite of claims is installed: install rwverify with pip")


def _load_files(paths: Iterable[Path]) -> _UserModules:
    """Import each file in its own worker. List a claim once if files of one directory share it."""
    found: dict[object, tuple[Claim, list[ClaimModule]]] = {}
    for path in paths:
        module, claims = load_claims_file(path)
        for claim, origin, is_installed in claims:
            installed = list_built_in_claims(claim.id) if is_installed else []
            original = next((each for each in installed if each.id == claim.id), None)
            key = path.resolve().parent, origin, str(claim.statement)
            found.setdefault(key, (original or claim, []))[1].extend([] if original else [module])
    return dict(found.values())


def normalize_selector(selector: str) -> str:
    return selector.strip().lower().rstrip(".")


def _find_matches(selector: str, user_claims: list[Claim]) -> list[Claim]:
    """Prefer whole segments: `rvl.alpha` matches itself and its repair, not `rvl.alpha-small`."""
    prefix = normalize_selector(selector)
    if not prefix:
        raise InputError(f"no claim matches {selector!r}: give an id, a prefix or a Python file")
    family = [*user_claims, *list_built_in_claims(prefix)]
    if claims := [claim for claim in family if f"{claim.id}.".startswith(f"{prefix}.")]:
        return claims
    if claims := [claim for claim in family if claim.id.startswith(prefix)]:
        return claims
    all_claims = [*user_claims, *list_built_in_claims()]
    if claims := [claim for claim in all_claims if claim.id.startswith(prefix)]:
        return claims
    families = sorted({claim.id.partition(".")[0] for claim in all_claims})
    close = get_close_matches(prefix, [claim.id for claim in all_claims] + families, n=1)
    hint = f"did you mean {close[0]}?" if close else f"the families are {', '.join(families)}"
    raise InputError(f"no claim matches {selector!r}: {hint}")


def add_dependencies(selected: Iterable[Claim], *, known: Iterable[Claim] = ()) -> list[Claim]:
    """Return `selected`, their repairs and all dependencies, in topological order."""
    selected = list(selected)
    by_id: dict[str, Claim] = {}
    ordered: dict[str, Claim] = {}

    def register_claims(claims: Iterable[Claim]) -> None:
        for claim in claims:
            if by_id.setdefault(claim.id, claim) is not claim:
                raise InputError(f"two claims have the id {claim.id}: rename one, or audit apart")

    def visit_claim(id: str, dependents: tuple[str, ...]) -> None:
        if id in dependents:
            raise InputError(f"claims depend on each other: {' > '.join((*dependents, id))}")
        if id in ordered:
            return
        register_claims(list_built_in_claims(id))
        if id not in by_id:
            raise InputError(f"{dependents[-1]} depends on {id}, but no claim has that id")
        for dependency in by_id[id].depends_on:
            visit_claim(dependency, (*dependents, id))
        ordered[id] = by_id[id]

    register_claims([*selected, *known])
    for claim in selected:
        visit_claim(claim.id, ())
        if claim.repairs:
            register_claims(list_built_in_claims(claim.repairs))
            if claim.repairs not in by_id:
                raise InputError(f"{claim.id} repairs {claim.repairs}, but no claim has that id")
        selected += [c for c in by_id.values() if c.repairs == claim.id and c not in selected]
    return list(ordered.values())
