"""The guard on mechanical mutants of ROM-DNF-L"""

import ast
import inspect
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from rwverify.guard import Report, check, replay
from rwverify.learners import rom_dnf

EXPRESSION_MUTATIONS = {
    "x": "previous",
    "previous": "x",
    "True": "False",
    "False": "True",
    "last_label": "(not last_label)",
    "unneeded": "only(i)",
    "satisfied": "only(i)",
    "only(i)": "x",
}
OPERATOR_MUTATIONS = {" <= ": " < ", " not in ": " in ", " in ": " not in ", " - ": " & "}


def iter_replacements(node: ast.AST) -> Iterator[tuple[ast.AST, str]]:
    text = ast.unparse(node)
    is_call = isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
    is_update = isinstance(node, ast.Assign) and text.startswith("self.") and "table_of" not in text
    if isinstance(node, ast.If):
        yield node.test, f"not ({ast.unparse(node.test)})"
    elif is_call or is_update:
        yield node, "pass"
    elif isinstance(node, ast.Compare | ast.BinOp):
        old = next(operator for operator in OPERATOR_MUTATIONS if operator in text)
        yield node, text.replace(old, OPERATOR_MUTATIONS[old])
    elif text in EXPRESSION_MUTATIONS and not isinstance(getattr(node, "ctx", None), ast.Store):
        yield node, EXPRESSION_MUTATIONS[text]


def iter_mutants() -> Iterator[tuple[str, str]]:
    """Yield (description, source) for each single mutation of the learner's class."""
    source = inspect.getsource(rom_dnf)
    definition = next(node for node in ast.parse(source).body if isinstance(node, ast.ClassDef))
    for node in ast.walk(definition):
        for old, new in iter_replacements(node):
            lines = source.splitlines(keepends=True)
            line = lines[old.lineno - 1]
            lines[old.lineno - 1] = line[: old.col_offset] + new + line[old.end_col_offset :]
            yield f"line {old.lineno}: `{ast.unparse(old)}` to `{new}`", "".join(lines)


def classify_report(report: Report, path: Path) -> tuple[str, str]:
    if witness := report.witness:
        assert not replay(witness, path).passed and replay(witness, "rom-dnf").passed
        return "caught", f"{witness['kind']}, n = {witness['n']}"
    if report.passed:
        return "harmless", "proved for all n, and within the cost tolerance"
    return "undecided", next(each.scope for each in report.checks.values() if each.exit_code)


def iter_rows() -> Iterator[dict[str, str]]:
    for description, source in iter_mutants():
        with TemporaryDirectory() as directory:
            path = Path(directory) / "mutant.py"
            path.write_text(source)
            result, reason = classify_report(check(path), path)
        yield {"mutant": description, "result": result, "why": reason}
