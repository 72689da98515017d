"""Compares classes by their code, so that a copy of a file is treated as its original is."""

from functools import cache
from types import CodeType, FunctionType
from typing import Any

from rwverify.runtime.discovery import get_definition
from rwverify.runtime.live_objects import iter_code_objects


@cache
def has_same_code(definition: type, reference: type) -> bool:
    """Whether both have the same bytecode, in their methods and in all that those name."""
    return bool(_compute_fingerprint(definition) == _compute_fingerprint(reference))


def _compute_fingerprint(definition: type) -> list[Any]:
    """List the parts of `definition`. A class or function of another module stands for itself."""
    pending: list[Any] = [definition]
    parts: list[Any] = []
    for value in pending:
        members: dict[str, Any] = {}
        if isinstance(value, type):
            members = {k: v for k, v in vars(value).items() if k[:2] != "__" or callable(v)}
            members = {k: v for k, v in members.items() if not k.startswith("__annotate")}
            parts.append(value.__bases__)
        else:
            parts += [value.__defaults__, value.__kwdefaults__, value.__closure__]
            for code in iter_code_objects(value.__code__):
                constants = [each for each in code.co_consts if type(each) is not CodeType]
                parts += [code.co_code, code.co_names, code.co_varnames, constants]
                members |= {k: value.__globals__.get(k) for k in code.co_names}
        for name, member in sorted(members.items()):
            member = get_definition(member)
            is_code = isinstance(member, type | FunctionType)
            if is_code and member.__module__ == definition.__module__:
                pending += [] if member in pending else [member]
                member = pending.index(member)
            parts.append((name, member))
    return parts
