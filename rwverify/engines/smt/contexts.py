"""Copies a query to a fresh Z3 context, so that its search is independent of earlier queries.

Z3's `translate` carries over its counter of fresh names, which affects the search order: the same
query is then decided within its rlimit in one worker and not in another. A query that does not
round-trip through text is translated instead, which is equally sound but keeps the counter.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache

import z3

from rwverify.engines.smt.smtlib import to_z3_dialect

_SORT_DECLARATION = re.compile(r"\(declare-sort (\w+) 0\)")

# A context takes tens of megabytes, and faulting them in costs more than most queries do. Once a
# block of this size has been freed, glibc keeps twice as much for reuse. It is never touched.
bytes(31 << 20)


def has_original_sorts(model: z3.ModelRef) -> bool:
    """Return whether the uninterpreted sorts of `model` translate to the main context's."""
    return all(s.translate(z3.main_ctx()).eq(z3.DeclareSort(s.name())) for s in model.sorts())


def copy_to_new_context(query: z3.BoolRef, *, keeps_sorts: bool = False) -> z3.BoolRef:
    """Copy `query` through text, if that reads back as the same formula.

    With `keeps_sorts`, each uninterpreted sort keeps its number, so that a model translates back.
    """
    copy = query.translate(z3.Context())
    with suppress(z3.Z3Exception, RecursionError):
        script = to_z3_dialect(copy)
        reread = _parse_script(script, z3.DeclareSort)
        if _is_same_formula(copy, reread.translate(copy.ctx)):
            return reread
        # Z3 numbers sorts in order of declaration. That number may be the only difference.
        renumbered = _parse_script(script, lambda s, c: z3.DeclareSort(s, query.ctx).translate(c))
        if _is_same_formula(copy, renumbered.translate(copy.ctx)):
            return renumbered if keeps_sorts else reread
    return copy


def _parse_script(script: str, declare: Callable[[str, z3.Context], z3.SortRef]) -> z3.BoolRef:
    """Parse `script` in a new context. `declare` makes its sorts, which would otherwise be new."""
    context = z3.Context()
    sorts = {name: declare(name, context) for name in _SORT_DECLARATION.findall(script)}
    return z3.parse_smt2_string(_SORT_DECLARATION.sub("", script), sorts=sorts, ctx=context)[0]


def _is_same_formula(original: z3.ExprRef, reread: z3.ExprRef) -> bool:
    """Compare up to what parsing changes: quantifier labels, and numerals such as -1/2."""
    terms = {}

    def is_same_term(a: z3.ExprRef, b: z3.ExprRef) -> bool:
        terms[a.get_id()], terms[b.get_id()] = a, b
        return is_same_by_id(a.get_id(), b.get_id())

    @cache
    def is_same_by_id(first: int, second: int) -> bool:
        a, b = terms[first], terms[second]
        if first == second:
            return True
        if z3.is_quantifier(a) and z3.is_quantifier(b):
            return _get_binder(a) == _get_binder(b) and is_same_term(a.body(), b.body())
        if z3.is_app(a) and z3.is_app(b) and _get_head(a) == _get_head(b):
            return all(map(is_same_term, a.children(), b.children(), strict=True))
        return bool(z3.simplify(a).eq(z3.simplify(b)))

    try:
        return bool(z3.simplify(original).eq(z3.simplify(reread))) or is_same_term(original, reread)
    finally:
        terms.clear()  # These two functions form a cycle, which would keep a context alive.


def _get_head(term: z3.ExprRef) -> tuple[int, int]:
    return term.decl().get_id(), term.num_args()


def _get_binder(quantifier: z3.QuantifierRef) -> tuple[bool, bool, list[int]]:
    sorts = [quantifier.var_sort(k).get_id() for k in range(quantifier.num_vars())]
    return quantifier.is_forall(), quantifier.is_exists(), sorts
