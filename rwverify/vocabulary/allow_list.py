"""The Python that a traced function may use.

Tracing alone is unsound: `isinstance`, `is`, `try`, formatting or a global counter can make code
act one way on symbolic values and another way on real ones. So a function, and every function
that it reaches, may use only what is listed here.
"""

import ast
import builtins
from collections.abc import Iterable
from dataclasses import is_dataclass
from types import CodeType, FunctionType, LazyImportType
from typing import Any, NoReturn

from rwverify.declarations import resolve_lazy_imports
from rwverify.vocabulary.constructors import nothing, only, table_of
from rwverify.vocabulary.forking import UntraceableError
from rwverify.vocabulary.harness import Teacher
from rwverify.vocabulary.predicates import assume
from rwverify.vocabulary.source import syntax_of
from rwverify.vocabulary.symbolic import Symbolic
from rwverify.vocabulary.values import Table

_WORDS = (assume, bool, nothing, only, table_of)
_INTERNALS = {name for ours in (Symbolic, Teacher) for name in vars(ours) if name.startswith("_")}
_FOR_DISPLAY = ("__repr__", "__str__")  # Nothing on the list can call these.
_STATEMENTS = (ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Expr, ast.If, ast.Pass, ast.Return)
_EXPRESSIONS = (
    *(ast.Attribute, ast.Constant, ast.Name, ast.Subscript, ast.Tuple, ast.Load, ast.Store),
    *(ast.BinOp, ast.BoolOp, ast.Call, ast.Compare, ast.IfExp, ast.NamedExpr, ast.UnaryOp),
    ast.keyword,
)
_OPERATORS = (
    *(ast.And, ast.Or, ast.Not, ast.Add, ast.Sub, ast.USub, ast.BitAnd, ast.BitOr, ast.BitXor),
    *(ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.In, ast.NotIn),
)
_CONSTANTS = (bool, int, type(None))
_SET_BY_PYTHON = {
    *("__annotate_func__", "__annotations__", "__annotations_cache__", "__dict__", "__doc__"),
    *("__firstlineno__", "__module__", "__slotnames__", "__static_attributes__", "__weakref__"),
}


def check_class(record: type) -> None:
    """Raises UntraceableError unless the class is only plain methods and constants."""
    methods = _methods(record)
    first = methods[0].__code__ if methods else None

    def refuse(reason: str) -> NoReturn:
        file, line = (first.co_filename, first.co_firstlineno) if first else ("", None)
        raise UntraceableError(f"{record.__name__} {reason}", file=file, line=line)

    if type(record) is not type or record.__bases__ != (object,):
        refuse("has a base class or a metaclass")
    if is_dataclass(record):
        refuse("is a dataclass: remove @dataclass, and set the fields in __init__")
    for name, value in _members(record).items():
        if name.startswith("__") and name != "__init__":
            refuse(f"defines {name}")
        if type(value) not in _CONSTANTS and not _function_of(value):
            refuse(f"keeps {name}, a {type(value).__name__}, outside its own state")
    # An assumption in `hypothesis` would excuse the learner from its goals.
    check_functions(methods, records=[record], may_assume=False)


def check_functions(
    functions: Iterable[FunctionType], *, records: Iterable[type], may_assume: bool = True
) -> None:
    """Raises UntraceableError at the first line, in these or their helpers, that is not allowed."""
    method_names = {
        name
        for record in (Table, Teacher, *records)
        for name, value in vars(record).items()
        if callable(value)
    }
    reached = list(functions)
    for function in reached:
        inspection = _Inspection(function, method_names, may_assume=may_assume)
        inspection.run()
        reached += [helper for helper in inspection.helpers if helper not in reached]


def settings_of(record: type, functions: Iterable[FunctionType] = ()) -> tuple[object, ...]:
    """Every constant and function that this code can read. A trace stands only while they do."""
    read: list[Any] = [_function_of(member) or member for member in _members(record).values()]
    read += functions
    for value in read:
        if type(value) is FunctionType:
            resolve_lazy_imports(scope := value.__globals__)
            named = [scope[name] for name in value.__code__.co_names if name in scope]
            read += [each for each in named if type(each) in _CONSTANTS]
            read += [each for each in named if type(each) is FunctionType and each not in read]
    for function in [each for each in read if type(each) is FunctionType]:  # Reloading swaps these.
        read += [function.__code__, *(function.__defaults__ or ())]
        read += (function.__kwdefaults__ or {}).values()
    return tuple((type(v), v) for v in read if type(v) in (FunctionType, CodeType, *_CONSTANTS))


def _members(record: type) -> dict[str, object]:
    ignored = {*_SET_BY_PYTHON, *_FOR_DISPLAY}
    return {name: value for name, value in vars(record).items() if name not in ignored}


def _methods(record: type) -> list[FunctionType]:
    return [function for value in _members(record).values() if (function := _function_of(value))]


def _function_of(member: object) -> FunctionType | None:
    """The one function behind a method, a static method or a property that is only read."""
    if type(member) is staticmethod:
        member = member.__func__
    elif type(member) is property and member.fset is None:
        member = member.fget
    return member if type(member) is FunctionType else None


class _Inspection:
    def __init__(self, function: FunctionType, method_names: set[str], *, may_assume: bool) -> None:
        self.function, self.method_names, self.may_assume = function, method_names, may_assume
        self.helpers: list[FunctionType] = []

    def run(self) -> None:
        function, definition = self.function, syntax_of(self.function)
        resolve_lazy_imports(function.__globals__)
        defaults = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
        if function.__closure__:
            self.refuse(definition, "a closure keeps state outside the learner")
        if any(type(default) not in _CONSTANTS for default in defaults):
            self.refuse(definition, "a default argument keeps state outside the learner")
        if definition.args.vararg or definition.args.kwarg:
            self.refuse(definition, "a function takes `*` or `**` arguments")
        for statement in definition.body[ast.get_docstring(definition) is not None :]:
            self.visit(statement, within=statement)

    def visit(self, node: ast.AST, *, within: ast.stmt | ast.expr, called: bool = False) -> None:
        within = node if isinstance(node, ast.stmt | ast.expr) else within
        match node:
            case ast.For() | ast.While() | ast.comprehension():
                self.refuse(within, "a loop has no meaning for all n")
            case _ if not isinstance(node, _STATEMENTS + _EXPRESSIONS + _OPERATORS):
                self.refuse(within, f"{_quote(within)} is outside the vocabulary")
            case ast.Constant(value=str(text)):
                self.refuse(within, f"{text!r} is text: name a flag or a whole number instead")
            case ast.Constant(value=value) if type(value) not in _CONSTANTS:
                self.refuse(within, f"{value!r} is neither a flag nor a whole number")
            case ast.Attribute(attr=name) | ast.Name(id=name) if name.startswith("__"):
                # In a class, Python reads `__f` as another name than the one checked here.
                self.refuse(within, f"`{name}` begins with two underscores: use one")
            case ast.Attribute(attr=name) if name in _INTERNALS:
                self.refuse(within, f"`{name}` is private")
            case ast.Attribute(attr=name) if name in self.method_names and not called:
                # Comparing bound methods would be `is` under another name.
                self.refuse(within, f"the method `{name}` is used as a value")
            case ast.Name(id=name) if name not in self.function.__code__.co_varnames:
                self.visit_global(node, called=called)
        for child in ast.iter_child_nodes(node):
            if not (isinstance(node, ast.AnnAssign) and child is node.annotation):
                self.visit(child, within=within, called=child is getattr(node, "func", None))

    def visit_global(self, name: ast.Name, *, called: bool) -> None:
        scope = vars(builtins) | self.function.__globals__
        if name.id not in scope:
            self.refuse(name, f"`{name.id}` is not defined")
        value = scope[name.id]
        value = value.resolve() if type(value) is LazyImportType else value
        if value is assume and not self.may_assume:
            self.refuse(name, "`assume` belongs in an invariant, not in the learner")
        if type(value) in _CONSTANTS or (called and any(value is word for word in _WORDS)):
            return
        if not (called and type(value) is FunctionType):
            self.refuse(name, f"`{name.id}` is outside the vocabulary")
        self.helpers.append(value)

    def refuse(self, node: ast.stmt | ast.expr, reason: str) -> NoReturn:
        raise UntraceableError(reason, file=self.function.__code__.co_filename, line=node.lineno)


def _quote(node: ast.AST) -> str:
    return f"`{ast.unparse(node).splitlines()[0].rstrip(':')}`"
