"""Parser for Boolean networks: one `name, rule` per line. A name with no rule is an input."""

import re

from rwverify.concepts.expression import Node
from rwverify.errors import InputError
from rwverify.formats.formula import InfixSyntax, build_target, is_reserved
from rwverify.formats.parsing import Line, find_output_index, iter_lines, quote
from rwverify.formats.target import MAX_VARIABLES, Target

_NAME = r"\w[\w.]*"
_HEADER = re.compile(r"targets\s*,\s*(factors|functions)(\s*,\s*probabilities)?", re.IGNORECASE)


def parse_bnet(text: str, file: str, output: str | None) -> Target:
    rules = _split_rules(text, file)
    indices = {name: index for index, name in enumerate(rules)}
    spellings = {name.casefold(): name for name in rules}
    parsed_rules = [_parse_rule(line, indices, spellings) for line in rules.values()]
    return build_target(parsed_rules[find_output_index(file, list(rules), output)], tuple(indices))


def _split_rules(text: str, file: str) -> dict[str, Line]:
    rules: dict[str, Line] = {}
    for line in iter_lines(text, file):
        if not rules and (header := _HEADER.fullmatch(line.text)):
            if header[2]:
                raise line.build_error("a probabilistic network defines no single target function")
            continue
        if re.match(r"[^#]*[\w.]#", line.raw_text):
            cause = f"'#' directly after {quote(line.text.split()[-1])} is ambiguous"
            raise line.build_error(f"{cause}: remove it from the name, or put a space before it")
        name, comma, _ = map(str.strip, line.text.partition(","))
        if not comma:
            raise line.build_error(f"{quote(line.text)} has no comma: write 'name, rule'")
        if not re.fullmatch(_NAME, name) or is_reserved(name):
            raise line.build_error(f"{quote(name)} is not a valid name: use one such as Erk_1")
        if name in rules:
            raise line.build_error(f"{quote(name)} already has a rule (line {rules[name].number})")
        _check_variable_limit(len(rules), line)
        rules[name] = line
    if not rules:
        raise InputError(f"{file} contains no rule: write one 'name, rule' per line")
    return rules


def _check_variable_limit(variable_count: int, line: Line) -> None:
    if variable_count == MAX_VARIABLES:
        raise line.build_error(f"the variable count exceeds the limit of {MAX_VARIABLES:,}")


def _parse_rule(line: Line, indices: dict[str, int], spellings: dict[str, str]) -> tuple[Node, ...]:
    """Parse the rule on `line`, and add each new input to `indices`."""
    name, _, rule = line.text.partition(",")

    def build_error(column: int, cause: str) -> InputError:
        return line.build_error(f"in the rule of {quote(name.strip())}, {cause}")

    def resolve_variable(word: str, column: int) -> int:
        if word not in indices:
            if similar_name := spellings.get(word.casefold()):
                cause = f"{quote(word)} differs from {quote(similar_name)} only in letter case"
                raise build_error(column, f"{cause}: use one spelling, or give each a rule")
            _check_variable_limit(len(indices), line)
        return indices.setdefault(word, len(indices))

    syntax = InfixSyntax(_NAME, resolve_variable, build_error, adjacency_is_and=False)
    return syntax.parse_text(rule)
