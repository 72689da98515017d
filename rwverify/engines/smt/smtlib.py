"""Exports a Z3 query as a standard SMT-LIB 2.6 script."""

import re
from itertools import count

import z3

# SMT-LIB has no power operator. One that is not a product is exported as an uninterpreted function.
UNINTERPRETED_POWER = "power!uninterpreted"

_SYMBOL = r"\|(?:\\.|[^|\\])*\||[^\s()|\"]+"
_TOKEN = re.compile(rf'"[^"]*"|[()]|{_SYMBOL}', re.DOTALL)
_DECLARED_NAME = re.compile(rf"^\(declare-fun ({_SYMBOL})", re.DOTALL | re.MULTILINE)
_FRESH_NAME = re.compile(r"([^|]+)!\d+")
_COUNTING = re.compile(r"\(_ (at-most|at-least|pbeq|pble|pbge) ([-\d ]+)\)")
_COMPARISONS = {"at-most": "<=", "at-least": ">=", "pbeq": "=", "pble": "<=", "pbge": ">="}
_EMPTY_CONNECTIVES = {"and": "true", "or": "false"}
_POWER_SORTS = {"^": "Real", "**": "Int"}
_MAX_EXPONENT = 1_000

_PLAIN_NAME = re.compile(r"[A-Za-z][\w.]*(!\d+)?|\|[A-Za-z][\w .]*[ ][\w .]*\|", re.ASCII)
# Z3 lets a query declare these names. SMT-LIB or cvc5 reserves them for a theory or a keyword.
_RESERVED_NAME = re.compile(
    r"abs|and|(arc)?(cos|cot|csc|sec|sin|tan)|as|assert|bag|char|concat|const|distinct|div|echo"
    r"|eqrange|exists|exit|exp|extract|false|forall|iand|is|is_int|ite|lambda|let|match|mod|not|or"
    r"|par|piand|pop|pto|push|repeat|reset|select|sep|simplify|sqrt|store|to_int|to_real|true|tuple"
    r"|update|wand|xor|include|NaN|R[NT][AENPZ]|round\w+|bv\w+|fp|[su]bv_to_int|(int|nat)2bv"
    r"|(bag|ff|fp|int|nullable|re|real|rel|sep|seq|set|str|table|tuple)\..*"
    r"|BINARY|DECIMAL|HEXADECIMAL|NUMERAL|STRING"
)


def to_z3_dialect(formula: z3.BoolRef, status: str = "unknown") -> str:
    script: str = z3.Z3_benchmark_to_smtlib_string(
        formula.ctx_ref(), "", "ALL", status, "", 0, (z3.Ast * 0)(), formula.as_ast()
    )
    return script


def to_smtlib(formula: z3.BoolRef, *, name: str, status: str) -> str:
    """Return the script that asks whether `formula`, unsimplified, is satisfiable.

    The text does not depend on earlier queries: a new context forgets which terms were shared,
    and fresh names are renumbered.
    """
    dialect = to_z3_dialect(formula.translate(z3.Context()), status)
    if _has_unsafe_name(dialect):
        dialect = to_z3_dialect(_rename_symbols(formula).translate(z3.Context()), status)
    renamed: dict[str, str] = {}
    open_lists: list[list[str]] = [[]]
    for token in _TOKEN.findall(dialect[dialect.index("(set-info") :]):
        if token == "(":
            open_lists.append([])
        elif token == ")":
            finished = open_lists.pop()
            open_lists[-1].append(_format_list(finished))
        elif open_lists[-1] and token in _EMPTY_CONNECTIVES:
            open_lists[-1].append(_EMPTY_CONNECTIVES[token])
        else:
            if fresh := _FRESH_NAME.fullmatch(token):
                renamed.setdefault(token, f"{fresh[1]}!{len(renamed)}")
            elif token[0] == "|" and "\\" in token:  # A sort or a constructor.
                renamed.setdefault(token, f"|{_sanitize_name(token)}!{len(renamed)}|")
            atom = renamed.get(token, token)
            open_lists[-1].append(f"|{atom}|" if "'" in atom and atom[0] not in '|"' else atom)
    status_line, logic_line, *commands = open_lists[0]
    powers = [
        f"(declare-fun {UNINTERPRETED_POWER}-{sort} ({sort} {sort}) {sort})"
        for sort in _POWER_SORTS.values()
        if any(f"({UNINTERPRETED_POWER}-{sort} " in command for command in commands)
    ]
    status_line = "(set-info :status unknown)" if powers and status == "sat" else status_line
    comment = f"; {' '.join(''.join(c if c.isprintable() else ' ' for c in name).split())}"
    return "\n".join([comment, status_line, logic_line, *powers, *commands, ""])


def _has_unsafe_name(dialect: str) -> bool:
    """Return whether a declared or bound name is reserved, declared twice, or may not be legal."""
    declared = _DECLARED_NAME.findall(dialect)
    binders = re.findall(r"\((?:forall|exists|lambda) \((\(.*?\)) \)", dialect, re.DOTALL)
    bound = [name for each in binders for name in re.findall(rf"(?:^| )\(({_SYMBOL})", each)]
    return len(set(declared)) < len(declared) or not all(
        _PLAIN_NAME.fullmatch(name) and not _RESERVED_NAME.fullmatch(name)
        for name in {*declared, *bound}
    )


def _rename_symbols(formula: z3.BoolRef) -> z3.BoolRef:
    """Give every variable and function a distinct legal name.

    This works on the term, because Z3 prints a variable named `and` as it prints the operator.
    """
    numbers, functions = count(), {}
    terms: dict[int, tuple[z3.ExprRef, z3.ExprRef]] = {}  # The original keeps its id in use.

    def rename_term(term: z3.ExprRef) -> z3.ExprRef:
        if term.get_id() not in terms:
            terms[term.get_id()] = term, rebuild_term(term)
        return terms[term.get_id()][1]

    def rebuild_term(term: z3.ExprRef) -> z3.ExprRef:
        if z3.is_quantifier(term):
            indices = range(term.num_vars())
            bound = [z3.FreshConst(term.var_sort(k), term.var_name(k)) for k in indices]
            body = rename_term(z3.substitute_vars(term.body(), *reversed(bound)))
            bind = z3.ForAll if term.is_forall() else z3.Exists if term.is_exists() else z3.Lambda
            return bind(list(map(rename_term, bound)), body)
        arguments, function = list(map(rename_term, term.children())), term.decl()
        if function.kind() != z3.Z3_OP_UNINTERPRETED:
            return term.update(*arguments) if arguments else term
        if function.get_id() not in functions:
            name = f"{_sanitize_name(function.name().partition('!')[0])}!own{next(numbers)}"
            domain = map(function.domain, range(function.arity()))
            functions[function.get_id()] = z3.Function(name, *domain, function.range())
        return functions[function.get_id()](*arguments)

    return rename_term(formula)


def _sanitize_name(name: str) -> str:
    """Replace what a quoted symbol cannot contain, and begin with a letter or an underscore."""
    return re.sub(r"[^ -\[\]-{}~]|^(?![A-Za-z])", "_", name)


def _format_list(parts: list[str]) -> str:
    """Format one parenthesised list, with Z3's own operators expressed in standard ones."""
    match parts:
        case ["and" | "or" | "+" | "*", operand]:
            return operand
        case ["distinct", _]:
            return "true"
        case ["let", bindings, body]:
            return f"(let {bindings}\n {body})"
        case ["^" | "**" as operator, base, exponent]:
            if re.fullmatch(r"[1-9]\d*(\.0)?", exponent) and float(exponent) <= _MAX_EXPONENT:
                product = _format_list(["*", *["base!own"] * int(float(exponent))])
                return f"(let ((base!own {base})) {product})"
            return f"({UNINTERPRETED_POWER}-{_POWER_SORTS[operator]} {base} {exponent})"
        case [operator, *flags] if counting := _COUNTING.fullmatch(operator):
            bound, *weights = (re.sub(r"-(\d+)", r"(- \1)", n) for n in counting[2].split())
            terms = zip(flags, weights or ["1"] * len(flags), strict=True)
            total = _format_list(["+", *(f"(ite {flag} {weight} 0)" for flag, weight in terms)])
            return f"({_COMPARISONS[counting[1]]} {total} {bound})"
    return f"({' '.join(parts)})"
