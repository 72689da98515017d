"""Parser from a statement's Python AST to kernel terms. No part of the input is executed."""

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from difflib import get_close_matches
from fractions import Fraction
from functools import partial

import sympy as sp

from .functions import ALIASES, CONSTANTS, FUNCTIONS, MOMENT_FUNCTIONS, build_exp, build_quotient
from .kernel import terms
from .kernel.terms import MINUS_ONE, ONE, Formula, Term, build_node
from .preprocessing import MAX_NESTING_DEPTH, NESTING_MESSAGE, ParsedText

MAX_DIGIT_COUNT = 1_000
MAX_NODE_COUNT = 5_000


@dataclass(frozen=True)
class Scope:
    """Declared names. `check_integers` requires integer arguments in factorials and ranges."""

    integers: frozenset[str] = frozenset()
    sequences: frozenset[str] = frozenset()
    random: frozenset[str] = frozenset()
    check_integers: bool = True


def parse_formula(text: str, scope: Scope) -> Formula:
    parser = _Parser(text)
    return parser.parse_formula(parser.tree, scope)


def parse_term(text: str, scope: Scope) -> Term:
    parser = _Parser(text)
    return parser.parse_term(parser.tree, scope)


def parse_name(text: str) -> str:
    """Return the normalized name that `text` has inside a formula."""
    parser = _Parser(text)
    if not isinstance(parser.tree, ast.Name):
        raise parser.build_error("it is not the name of a symbol, such as n")
    return parser.tree.id


_NOT_REAL = ("oo", "inf", "infinity", "nan", "zoo")
_UNSUPPORTED_CONSTANTS = ("EulerGamma", "GoldenRatio", "Catalan", "TribonacciConstant")
_COMPARISONS = {
    ast.Lt: sp.Lt,
    ast.LtE: sp.Le,
    ast.Eq: sp.Eq,
    ast.NotEq: sp.Ne,
    ast.GtE: sp.Ge,
    ast.Gt: sp.Gt,
}
_NAMED_COMPARISONS = {kind: getattr(sp, kind) for kind in ("Lt", "Le", "Eq", "Ne", "Ge", "Gt")}
_INVERSES: dict[type, Callable[[Term], Term]] = {
    ast.Sub: terms.negate_term,
    ast.Div: lambda x: terms.build_power(x, MINUS_ONE),
}


class _Parser(ParsedText):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._depth = 0

    def parse_formula(self, tree: ast.expr, scope: Scope) -> Formula:
        return self._parse_nested(self._match_formula, tree, scope)

    def parse_term(self, tree: ast.expr, scope: Scope) -> Term:
        return self._parse_nested(self._match_term, tree, scope)

    def _parse_nested(self, parse: Callable[..., Term], tree: ast.expr, scope: Scope) -> Term:
        self._depth += 1
        if self._depth > MAX_NESTING_DEPTH:
            raise self.build_error(NESTING_MESSAGE)
        result = parse(tree, scope)
        self._depth -= 1
        if isinstance(tree, ast.Call) and terms.count_nodes(result) > MAX_NODE_COUNT:
            raise self.build_error(f"it expands to more than {MAX_NODE_COUNT:,} nodes")
        return result

    def _match_formula(self, tree: ast.expr, scope: Scope) -> Formula:
        parse = partial(self.parse_formula, scope=scope)
        match tree:
            case ast.Compare(left, ops, others) if all(type(op) in _COMPARISONS for op in ops):
                sides = [self.parse_term(side, scope) for side in (left, *others)]
                kinds = (_COMPARISONS[type(op)] for op in ops)
                return terms.join_conjuncts(*map(build_node, kinds, sides, sides[1:], strict=False))
            case ast.BoolOp(ast.And(), parts) | ast.Call(ast.Name("And"), [_, *_] as parts, []):
                return terms.Conjunction(*map(parse, parts))
            case ast.BoolOp(ast.Or(), parts) | ast.Call(ast.Name("Or"), [_, *_] as parts, []):
                return terms.Disjunction(*map(parse, parts))
            case ast.BinOp(left, ast.BitAnd(), right):
                return terms.Conjunction(parse(left), parse(right))
            case ast.BinOp(left, ast.BitOr(), right):
                return terms.Disjunction(parse(left), parse(right))
            case ast.UnaryOp(ast.Not() | ast.Invert(), arg) | ast.Call(ast.Name("Not"), [arg], []):
                return terms.Not(parse(arg))
            case ast.Call(ast.Name(name), [left, right], []) if name in _NAMED_COMPARISONS:
                sides = [self.parse_term(left, scope), self.parse_term(right, scope)]
                return build_node(_NAMED_COMPARISONS[name], *sides)
            case ast.Call(ast.Name("Implies"), [left, right], []):
                return terms.build_implication(parse(left), parse(right))
            case ast.Call(ast.Name("IsInteger"), [number], []):
                return terms.IsInteger(self.parse_term(number, scope))
            case ast.Call(ast.Name("ForAll"), [body, ast.Name(index)], []):
                inner = self._bind_index(index, scope)
                formula = self.parse_formula(body, inner)
                return terms.ForAll(formula, sp.Tuple(self._parse_symbol(index, inner)))
            case ast.Tuple():
                raise self.build_error("join comparisons with 'and', and use no commas in numbers")
            case _:
                raise self.build_error(f"{self.get_text(tree)} is not a comparison, such as x >= 0")

    def _match_term(self, tree: ast.expr, scope: Scope) -> Term:
        match tree:
            case ast.Constant(number) if type(number) in (int, float):
                return self._parse_number(self.get_text(tree))
            case ast.Name(name):
                return self._parse_symbol(name, scope)
            case ast.UnaryOp(ast.USub(), operand):
                return terms.negate_term(self.parse_term(operand, scope))
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.parse_term(operand, scope)
            case ast.BinOp(_, ast.Add() | ast.Sub(), _):
                return build_node(sp.Add, *self._parse_chain(tree, scope, ast.Add, ast.Sub))
            case ast.BinOp(_, ast.Mult() | ast.Div(), _):
                return self._parse_product(tree, scope)
            case ast.BinOp(left, ast.Pow(), right):
                base, exponent = self.parse_term(left, scope), self.parse_term(right, scope)
                is_exp = base == build_exp(ONE)
                return build_exp(exponent) if is_exp else build_node(sp.Pow, base, exponent)
            case ast.BinOp(_, ast.BitAnd() | ast.BitOr(), _):
                raise self.build_error("join comparisons with 'and' or 'or'")
            case ast.Call(ast.Name(name), arguments, []):
                return self._parse_call(name, arguments, scope)
            case ast.List() | ast.Set():
                raise self.build_error(f"write {self.get_text(tree)} with parentheses")
            case ast.Call(ast.Constant() | ast.BinOp() | ast.Call()):
                raise self.build_error(f"write the product {self.get_text(tree)} with *")
            case _:
                raise self.build_error(f"{self.get_text(tree)} is not an arithmetic expression")

    def _parse_chain(self, tree: ast.expr, scope: Scope, direct: type, inverse: type) -> list[Term]:
        """Parse the operands of a - b + c or a/b*c iteratively, so that length adds no depth."""
        operands = []
        while isinstance(tree, ast.BinOp) and type(tree.op) in (direct, inverse):
            operand = self.parse_term(tree.right, scope)
            operands.append(operand if type(tree.op) is direct else _INVERSES[inverse](operand))
            tree = tree.left
        return [self.parse_term(tree, scope), *reversed(operands)]

    def _parse_product(self, tree: ast.expr, scope: Scope) -> Term:
        factors = self._parse_chain(tree, scope, ast.Mult, ast.Div)
        first, second = factors[:2]
        if type(second) is sp.Pow and second.args[1] is MINUS_ONE:
            fraction = build_quotient(first, second.args[0])
            if fraction.is_Rational:
                factors[:2] = [fraction]
        return terms.multiply_terms(*factors)

    def _parse_number(self, text: str) -> Term:
        if not (parts := re.fullmatch(r"([\d._]+)(?:[eE][-+]?(\d+))?", text)):
            raise self.build_error(f"write {text} as a decimal number")
        if len(text) > MAX_DIGIT_COUNT or int(parts[2] or 0) > MAX_DIGIT_COUNT:
            raise self.build_error(f"a number exceeds {MAX_DIGIT_COUNT:,} digits: use a power")
        return sp.Rational(*Fraction(text).as_integer_ratio())

    def _bind_index(self, index: str, scope: Scope) -> Scope:
        if index in scope.random:
            raise self.build_error(f"{index} is a random variable: give the index another name")
        return replace(scope, integers=scope.integers | {index})

    def _parse_symbol(self, name: str, scope: Scope) -> Term:
        if name in scope.random:
            return terms.RandomVariable(name)
        if name in scope.sequences:
            raise self.build_error(f"{name} is a sequence: write {name}(i)")
        if name.lower() in _NOT_REAL:
            raise self.build_error(f"{name} is not a real number: omit that bound")
        if name in _UNSUPPORTED_CONSTANTS:
            raise self.build_error(f"the only constants are e and pi: replace {name} by a bound")
        if name in FUNCTIONS or name in ALIASES:
            raise self.build_error(f"{name} is a function: write {name}(...)")
        if name in CONSTANTS and name not in scope.integers:
            return CONSTANTS[name]
        return terms.create_symbol(name, integer=name in scope.integers)

    def _parse_call(self, name: str, arguments: list[ast.expr], scope: Scope) -> Term:
        match name, arguments:
            case _, [subscript] if name in scope.sequences:
                index = self.parse_term(subscript, scope)
                if not terms.is_integer(index):
                    raise self.build_error(
                        f"{name}({self.get_text(subscript)}) needs an integer index"
                    )
                return terms.SequenceEntry(terms.SequenceName(name), index)
            case "Sum" | "sum" | "Product", [body, ast.Tuple([ast.Name(counter), first, last])]:
                inner = self._bind_index(counter, scope)
                limits = (self._parse_integer(name, limit, scope) for limit in (first, last))
                span = sp.Tuple(self._parse_symbol(counter, inner), *limits)
                kind = sp.Product if name == "Product" else sp.Sum
                return build_node(kind, self.parse_term(body, inner), span)
            case "Sum" | "sum" | "Product", _:
                raise self.build_error(f"write {name}(term, (i, first, last))")
            case "Indicator", [event]:
                return terms.Indicator(self.parse_formula(event, scope))
            case "Pr", [event] if scope.random:
                return terms.Expectation(terms.Indicator(self.parse_formula(event, scope)))
            case _, [variable] if name in MOMENT_FUNCTIONS and scope.random:
                return MOMENT_FUNCTIONS[name](self.parse_term(variable, scope))
        canonical = ALIASES.get(name.lower(), name.lower())
        if canonical not in FUNCTIONS:
            matches = get_close_matches(canonical, FUNCTIONS, n=1, cutoff=0.8)
            hint = f"did you mean {matches[0]}?" if matches else f"use {', '.join(FUNCTIONS)}"
            product = f"for a product write {name}*(...), or " if len(name) <= 2 else ""
            raise self.build_error(f"{name} is not a known function: {product}{hint}")
        counts, build_term = FUNCTIONS[canonical]
        if len(arguments) not in counts:
            expected = counts[0] if len(counts) == 1 else f"{counts[0]} to {counts[-1]}"
            raise self.build_error(f"{name} takes {expected} argument(s), not {len(arguments)}")
        takes_integers = canonical in ("factorial", "harmonic", "binomial")
        parse = partial(self._parse_integer, name) if takes_integers else self.parse_term
        return build_term(*(parse(argument, scope) for argument in arguments))

    def _parse_integer(self, function: str, tree: ast.expr, scope: Scope) -> Term:
        term = self.parse_term(tree, scope)
        real = sorted(x.name for x in terms.get_symbols(term) if not terms.is_integer(x))
        if real and not terms.is_integer(term) and scope.check_integers:
            raise self.build_error(f"{function} takes integers: declare {real[0]} an integer")
        return term
