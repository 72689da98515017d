"""Textbook inequalities proved, compared with unaided SymPy, Z3 and cvc5."""

import math
import multiprocessing
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing.connection import Connection
from time import process_time

import cvc5
import sympy as sp
import z3

from rwverify.engines.rules import Statement
from rwverify.engines.rules.decision import decide_statement
from rwverify.engines.rules.kernel import terms
from rwverify.engines.rules.kernel.terms import Term
from rwverify.verdicts import Verdict

CPU_TIMEOUT_SECONDS = 3

# (name, statement, conditions, integers). Both lists are model-written.
# The search was tuned on these.
TUNED = (
    ("exp above its tangent", "1 + x <= exp(x)", "", ""),
    ("log from below", "x/(1 + x) <= log(1 + x)", "x > -1", ""),
    ("exp below a parabola", "exp(x) <= 1 + x + x**2", "x <= 1", ""),
    ("1 - x from below", "exp(-2*x) <= 1 - x", "0 <= x <= 1/2", ""),
    ("weighted majority", "-log(1 - x) <= x + x**2", "0 <= x <= 1/2", ""),
    ("Hedge's chord", "b**x <= 1 - (1 - b)*x", "0 < b <= 1 and 0 <= x <= 1", ""),
    ("Occam's razor", "(1 - p)**m <= exp(-p*m)", "0 <= p <= 1 and m >= 1", "m"),
    ("Chernoff, upper tail", "exp(d)/(1 + d)**(1 + d) <= exp(-d**2/3)", "0 <= d <= 1", ""),
    ("Chernoff, lower tail", "exp(-d)/(1 - d)**(1 - d) <= exp(-d**2/2)", "0 <= d < 1", ""),
    ("Bennett to Bernstein", "(1 + u)*log(1 + u) - u >= u**2/(2 + 2*u/3)", "u >= 0", ""),
    ("a sign is sub-Gaussian", "cosh(x) <= exp(x**2/2)", "", ""),
    ("Hoeffding's lemma", "log(1 - p + p*exp(t)) - p*t <= t**2/8", "0 <= p <= 1", ""),
    (
        "Pinsker",
        "p*log(p/q) + (1 - p)*log((1 - p)/(1 - q)) >= 2*(p - q)**2",
        "0 < p < 1 and 0 < q < 1",
        "",
    ),
    ("entropy's maximum", "-p*log(p) - (1 - p)*log(1 - p) <= log(2)", "0 < p < 1", ""),
    ("AdaBoost's round", "sqrt(1 - 4*g**2) <= exp(-2*g**2)", "0 <= g <= 1/2", ""),
    ("e from below", "(1 + 1/n)**n < exp(1)", "n >= 1", "n"),
    ("Bernoulli", "(1 + x)**n >= 1 + n*x", "x >= -1 and n >= 0", "n"),
    ("factorial from below", "factorial(n) >= (n/exp(1))**n", "n >= 1", "n"),
    ("harmonic numbers", "log(n + 1) <= harmonic(n) <= 1 + log(n)", "n >= 1", "n"),
    ("inverting a log", "x >= a*log(x)", "a > 0 and x > 0 and x >= 2*a*log(a)", ""),
    ("exp below a chord", "exp(-x) <= 1 - (1 - exp(-1))*x", "0 <= x <= 1", ""),
    ("exp of a loss", "exp(-x) <= 1 - x + x**2/2", "x >= 0", ""),
    ("log below a root", "log(1 + x) <= x/sqrt(1 + x)", "x >= 0", ""),
    ("Prod's step", "log(1 + x) >= x - x**2", "x >= -1/2", ""),
    ("Chernoff, any deviation", "(1 + d)*log(1 + d) - d >= d**2/(2 + d)", "d >= 0", ""),
    ("Bernstein's series", "exp(t) - 1 - t <= t**2/(2*(1 - t/3))", "0 <= t < 3", ""),
    ("chi-squared's tail", "exp(-t)/sqrt(1 - 2*t) <= exp(2*t**2)", "-1/4 <= t <= 1/4", ""),
    (
        "KL below chi-squared",
        "p*log(p/q) + (1 - p)*log((1 - p)/(1 - q)) <= (p - q)**2/(q*(1 - q))",
        "0 < p < 1 and 0 < q < 1",
        "",
    ),
    (
        "log sum",
        "a*log(a/b) + c*log(c/d) >= (a + c)*log((a + c)/(b + d))",
        "a > 0 and b > 0 and c > 0 and d > 0",
        "",
    ),
    ("entropy from below", "-p*log(p) - (1 - p)*log(1 - p) >= 4*log(2)*p*(1 - p)", "0 < p < 1", ""),
    ("softmax", "Max(a, b) <= log(exp(a) + exp(b)) <= Max(a, b) + log(2)", "", ""),
    ("logistic loss", "log(1 + exp(-z)) >= log(2) - z/2", "", ""),
    ("Young", "x*y <= x*log(x) - x + exp(y)", "x > 0", ""),
    ("tuning a rate", "a/h + h*b >= 2*sqrt(a*b)", "a > 0 and b > 0 and h > 0", ""),
    ("steps of gradient descent", "Sum(1/sqrt(t), (t, 1, n)) <= 2*sqrt(n) - 1", "n >= 1", "n"),
    ("inverse squares", "Sum(1/t**2, (t, 1, n)) <= 2 - 1/n", "n >= 1", "n"),
    ("missing a coupon", "(1 - 1/n)**(n - 1) >= exp(-1)", "n >= 2", "n"),
    ("Stirling from above", "factorial(n) <= exp(1)*sqrt(n)*(n/exp(1))**n", "n >= 1", "n"),
    ("the middle binomial", "binomial(2*n, n) >= 4**n/(2*sqrt(n))", "n >= 1", "n"),
    ("Sauer's term", "binomial(n, k) <= (exp(1)*n/k)**k", "1 <= k <= n", "n k"),
)
# Not used for tuning. Move an inequality to TUNED if it causes a change in the search.
HELD_OUT = (
    ("log above a ratio", "log(1 + x) >= 2*x/(2 + x)", "x >= 0", ""),
    ("log below a ratio", "log(1 + x) <= x*(6 + x)/(6 + 4*x)", "x >= 0", ""),
    ("a hit is likely", "1 - exp(-x) >= x/(1 + x)", "x > -1", ""),
    ("exp of a centred term", "exp(x) <= x + exp(x**2)", "", ""),
    ("tanh below its tangent", "tanh(x) <= x", "x >= 0", ""),
    ("the logarithmic mean", "(a - b)/(log(a) - log(b)) <= (a + b)/2", "a > b > 0", ""),
    ("weighted means", "a**t*b**(1 - t) <= t*a + (1 - t)*b", "a > 0 and b > 0 and 0 <= t <= 1", ""),
    ("Hellinger below KL", "x*log(x) - x + 1 >= (sqrt(x) - 1)**2", "x > 0", ""),
    ("entropy from above", "-p*log(p) - (1 - p)*log(1 - p) <= p*log(exp(1)/p)", "0 < p < 1", ""),
    ("a coin's divergence", "-log(1 - 4*g**2)/2 <= 4*g**2", "0 <= g <= 1/4", ""),
    ("log below any power", "log(x) <= (x**a - 1)/a", "x > 0 and a > 0", ""),
    ("roots are subadditive", "sqrt(a + b) <= sqrt(a) + sqrt(b)", "a >= 0 and b >= 0", ""),
    (
        "solving for a rate",
        "x <= a + b**2 + b*sqrt(a)",
        "a >= 0 and b >= 0 and 0 <= x <= a + b*sqrt(x)",
        "",
    ),
    ("Bonferroni", "(1 - p)**n <= 1 - n*p + n*(n - 1)*p**2/2", "0 <= p <= 1 and n >= 1", "n"),
    ("e from above", "(1 + 1/n)**(n + 1) > exp(1)", "n >= 1", "n"),
    ("expected doublings", "Sum(t/2**t, (t, 1, n)) < 2", "n >= 1", "n"),
    ("a sum of roots", "Sum(sqrt(t), (t, 1, n)) >= 2*n*sqrt(n)/3", "n >= 1", "n"),
    ("birthdays", "Product(1 - t/m, (t, 1, n)) <= exp(-n*(n + 1)/(2*m))", "1 <= n < m", "n m"),
    ("a binomial from below", "binomial(n, k) >= (n/k)**k", "1 <= k <= n", "n k"),
    ("the middle binomial from above", "binomial(2*n, n) <= 4**n/sqrt(3*n + 1)", "n >= 1", "n"),
)


def prove_with_rwverify(statement: Statement) -> bool:
    return decide_statement(statement).verdict is Verdict.PROVED


def prove_with_sympy(statement: Statement) -> bool:
    """Return whether SymPy's assumptions, `minimum`, `ask` or `simplify` prove each conjunct."""
    semantics = statement.semantics
    real = {x: sp.Symbol(x.name, real=True, integer=x.is_integer) for x in semantics.symbols}

    def to_sympy(tree: Term) -> Term:
        if not tree.args:
            return real.get(tree, tree)
        return {terms.Conjunction: sp.And}.get(type(tree), type(tree))(*map(to_sympy, tree.args))

    given = sp.And(*map(to_sympy, semantics.conditions))

    def check_minimum(claim: Term) -> bool:
        (x,) = claim.free_symbols
        domain = sp.S.Reals if given is sp.true else given.as_set()
        return bool(sp.minimum(claim.gts - claim.lts, x, domain) >= 0)

    def prove_conjunct(claim: Term) -> bool:
        methods = (  # The most successful method runs first, as all share the CPU timeout.
            lambda: claim is sp.true or check_minimum(claim),
            lambda: sp.ask(claim, given) is True,
            lambda: sp.simplify(claim) is sp.true,
        )
        return any(map(try_method, methods))

    return all(prove_conjunct(to_sympy(part)) for part in terms.get_conjuncts(semantics.conclusion))


def try_method(method: Callable[[], bool]) -> bool:
    try:
        return method()
    except Exception:  # Each tool raises its own exception types on unsupported input.
        return False


def build_smt_script(statement: Statement, *, has_exp: bool) -> str:
    """Return SMT-LIB for the negated `statement`. Logarithms and roots become defined constants.

    Sums, factorials and harmonic numbers have no SMT-LIB form, and count as not proved.
    """
    semantics, lines = statement.semantics, []

    def format_exp(argument: str) -> str:
        return f"(exp {argument})" if has_exp else f"(^ euler {argument})"

    def declare_constant(fact: str) -> str:
        name = f"t{len(lines)}"
        lines.append(f"(declare-const {name} Real) (assert {fact.replace('?', name)})")
        return name

    def declare_log(argument: str) -> str:
        return declare_constant(f"(=> (> {argument} 0.0) (= {format_exp('?')} {argument}))")

    def format_term(tree: Term) -> str:
        kind = type(tree)
        if tree.is_Symbol:
            return f"(to_real {tree.name})" if tree.is_integer else tree.name
        if tree.is_Rational:
            return f"(/ (- {max(tree.p, 0)}.0 {max(-tree.p, 0)}.0) {tree.q}.0)"
        parts = [format_term(part) for part in tree.args]
        if kind in (sp.exp, sp.log):
            return (format_exp if kind is sp.exp else declare_log)(*parts)
        if kind is sp.Max:
            return "(ite (>= {0} {1}) {0} {1})".format(*parts)
        if kind is sp.Pow:
            base, exponent = parts[0], tree.args[1]
            if exponent.is_Integer:
                product = f"(* 1.0 {' '.join([base] * abs(exponent.p))})"
                return product if exponent > 0 else f"(/ 1.0 {product})"
            if exponent is sp.S.Half:
                return declare_constant(f"(and (>= ? 0.0) (= (* ? ?) {base}))")
            if not has_exp:
                return f"(^ {base} {parts[1]})"
            return f"(ite (> {base} 0.0) {format_exp(f'(* {parts[1]} {declare_log(base)})')} 0.0)"
        operator = (
            getattr(kind, "rel_op", None)
            or {sp.Add: "+", sp.Mul: "*", terms.Conjunction: "and"}[kind]
        )
        return f"({operator} {' '.join(parts)})"

    symbols = [
        f"(declare-const {x} {'Int' if x.is_integer else 'Real'})" for x in semantics.symbols
    ]
    facts = [*map(format_term, semantics.conditions), f"(not {format_term(semantics.conclusion)})"]
    return "\n".join([*symbols, *lines, *(f"(assert {fact})" for fact in facts)])


def prove_with_z3(statement: Statement) -> bool:
    solver = z3.Solver()
    solver.from_string(build_smt_script(statement, has_exp=False))
    return bool(solver.check() == z3.unsat)


def prove_with_cvc5(statement: Statement) -> bool:
    solver = cvc5.Solver(cvc5.TermManager())
    text = f"(set-logic ALL) {build_smt_script(statement, has_exp=True)}"
    if "exp" not in text:  # The complete method for polynomials is off by default.
        solver.setOption("nl-cov", "true")
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, text, "inequality")
    while not (command := parser.nextCommand()).isNull():
        command.invoke(solver, parser.getSymbolManager())
    return bool(solver.checkSat().isUnsat())


TOOLS = {
    "rwverify": prove_with_rwverify,
    "SymPy": prove_with_sympy,
    "Z3": prove_with_z3,
    "cvc5": prove_with_cvc5,
}


def measure_proof_seconds(tool: Callable[[Statement], bool], statement: Statement) -> float:
    """Return the CPU time of `tool` in a child, excluding imports; inf on failure or timeout."""

    def run_child(pipe: Connection) -> None:
        start = process_time()
        signal.setitimer(signal.ITIMER_PROF, CPU_TIMEOUT_SECONDS)  # SIGPROF terminates the process.
        pipe.send(process_time() - start if try_method(lambda: tool(statement)) else math.inf)

    receiver, sender = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(target=run_child, args=(sender,))
    child.start()
    child.join()
    return float(receiver.recv()) if receiver.poll() else math.inf


def measure_tools(problem: tuple[str, str, str, str]) -> dict[str, float]:
    _, conclusion, given, integers = problem
    statement = Statement(conclusion, given=given or (), integers=integers)
    return {tool: measure_proof_seconds(prove, statement) for tool, prove in TOOLS.items()}


def iter_rows() -> Iterator[dict[str, str]]:
    with ProcessPoolExecutor() as pool:  # Timeouts dominate the running time.
        for title, problems in (("tuned on", TUNED), ("held out", HELD_OUT)):
            proved = dict.fromkeys(TOOLS, 0)
            for (name, *_), times in zip(problems, pool.map(measure_tools, problems), strict=True):
                row = {"inequality": name}
                for tool, seconds in times.items():
                    proved[tool] += seconds < math.inf
                    row[tool] = f"{seconds:.2f} s" if seconds < math.inf else "no"
                yield row
            totals = {tool: f"{count} of {len(problems)}" for tool, count in proved.items()}
            yield {"inequality": f"proved, {title}", **totals}
