"""The syntax tree of a live function, verified to be the code that really runs."""

import ast
import linecache
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType, FunctionType

from rwverify.vocabulary.forking import UntraceableError


def syntax_of(function: FunctionType) -> ast.FunctionDef:
    """Raises UntraceableError unless the function's file still compiles to the function's code."""
    code = function.__code__
    linecache.checkcache(code.co_filename)
    text = "".join(linecache.getlines(code.co_filename))
    if definition := _definitions(text).get(code):
        return definition
    raise UntraceableError(
        f"{code.co_name} was not made by a plain `def` in this file as it is now",
        file=code.co_filename,
        line=code.co_firstlineno,
    )


@lru_cache(maxsize=32)
def _definitions(text: str) -> dict[CodeType, ast.FunctionDef]:
    try:
        module = ast.parse(text)
        compiled = compile(module, "<source>", "exec", dont_inherit=True)
    except SyntaxError:
        return {}
    by_place = {
        (node.name, min((each.lineno for each in node.decorator_list), default=node.lineno)): node
        for node in ast.walk(module)
        if isinstance(node, ast.FunctionDef)
    }
    # Code objects compare by their bytecode, constants, names and lines.
    return {
        code: by_place[place]
        for code in _nested(compiled)
        if (place := (code.co_name, code.co_firstlineno)) in by_place
    }


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)
