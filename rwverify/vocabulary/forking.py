"""Running a function once for every way in which its questions can be answered."""

import traceback
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from rwverify.vocabulary.expressions import Branch, Expression, Leaf, Tree

MOST_PATHS = 2_000
MOST_QUESTIONS = 100


class UntraceableError(Exception):
    """Code that has no meaning for all n here. It still runs."""

    def __init__(self, reason: str, *, file: str = "", line: int | None = None) -> None:
        super().__init__(f"{Path(file).name}, line {line}: {reason}" if file else reason)
        self.reason, self.file, self.line = reason, file, line


@dataclass
class _Run:
    script: tuple[bool, ...]
    answers: dict[Expression, bool] = field(default_factory=dict)


_run: ContextVar[_Run | None] = ContextVar("run", default=None)


def is_tracing() -> bool:
    return _run.get() is not None


def ask(condition: Expression) -> bool:
    """This run's answer: the scripted one, or True once the script is used up."""
    run = _run.get()
    if run is None:
        raise UntraceableError("a symbolic value outlived its trace")
    position = len(run.answers)
    if position > MOST_QUESTIONS:
        raise UntraceableError(f"one path tests more than {MOST_QUESTIONS} conditions")
    return run.answers.setdefault(condition, position >= len(run.script) or run.script[position])


def explore[Result](function: Callable[[], Result]) -> Tree[Result]:
    """The decision tree of a deterministic function of symbolic values."""
    runs = 0

    def subtree(script: tuple[bool, ...]) -> Tree[Result]:
        nonlocal runs
        if (runs := runs + 1) > MOST_PATHS:
            raise UntraceableError(f"the code has more than {MOST_PATHS:,} paths")
        run = _Run(script)
        tree: Tree[Result] = Leaf(_attempt(function, run))
        questions, answers = list(run.answers), tuple(run.answers.values())
        for depth in reversed(range(len(script), len(questions))):
            tree = Branch(questions[depth], tree, subtree((*answers[:depth], False)))
        return tree

    return subtree(())


def _attempt[Result](function: Callable[[], Result], run: _Run) -> Result:
    token = _run.set(run)
    try:
        return function()
    except Exception as error:
        raise located(error) from error
    finally:
        _run.reset(token)


def located(error: Exception) -> UntraceableError:
    """The error, at the last line that ran outside this package."""
    ours = isinstance(error, UntraceableError)
    reason = str(error) if ours else f"{type(error).__name__}: {error}"
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if Path(frame.filename).parent != Path(__file__).parent]
    if not theirs:
        return UntraceableError(reason)
    return UntraceableError(reason, file=theirs[-1].filename, line=theirs[-1].lineno)
