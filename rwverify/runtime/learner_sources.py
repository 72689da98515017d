"""Resolves a LEARNER argument, and runs functions on that learner in worker processes."""

import inspect
import pkgutil
from annotationlib import Format
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from importlib import import_module
from os import PathLike, fspath
from pathlib import Path
from typing import Any
from uuid import uuid4

from rwverify import learners
from rwverify.errors import InputError
from rwverify.runtime.client import LIBRARY_KEY, release_workers, run_in_worker
from rwverify.runtime.discovery import (
    LearnerFactory,
    check_factory,
    find_learner,
    find_vocabulary_part,
    get_definition,
)
from rwverify.runtime.entropy import mentions_entropy, seed_generators
from rwverify.runtime.protocol import TRIAL_TIMEOUT_SECONDS, WorkerError, WorkerOptions
from rwverify.runtime.thresholds import find_thresholds
from rwverify.runtime.user_modules import UserModule, user_sources
from rwverify.sieves.names import SIEVES
from rwverify.user_files import is_file_name
from rwverify.vocabulary.tracing import is_traceable
lazy from rwverify.runtime.live_objects import pickle_by_value, unpickle_by_value

type LearnerArgument = str | PathLike[str] | LearnerFactory

_IMPORT_TIMEOUT_FACTOR = 3  # As a multiple of the trial timeout.


@dataclass(frozen=True, kw_only=True)
class LearnerSource:
    """A picklable handle to a learner, and what the caller needs to know without importing it.

    `origin` is a user's module, a pickled class, or the name of a built-in learner's module. `key`
    is that of the worker that inspected it. `proved_class` is the target class of its vocabulary
    part. `signature_errors` says why it cannot be called with (n), and with (n, k), if it cannot.
    """

    name: str
    origin: UserModule | bytes | str
    attribute: str = ""
    key: str = LIBRARY_KEY
    learns: str | None = None
    proved_class: str | None = None
    is_traceable: bool = False
    is_randomized: bool = False
    thresholds: tuple[int, ...] = ()
    signature_errors: tuple[str | None, ...] = ()

    @property
    def is_library_code(self) -> bool:
        return isinstance(self.origin, str)

    def load_factory(self) -> LearnerFactory:
        """Import or unpickle the learner. Unless it `is_library_code`, call this in a worker."""
        factory: LearnerFactory = _load_origin(self.origin)
        return getattr(factory, self.attribute) if self.attribute else factory

    def accepts_parameters(self, parameter_count: int) -> bool:
        """Whether the learner can be called with n and `parameter_count` further arguments."""
        return self.signature_errors[parameter_count] is None

    def check_signature(self, parameter_count: int, class_name: str) -> None:
        if error := self.signature_errors[parameter_count]:
            raise InputError(
                f"{self.name} cannot be called with {'(n, k)' if parameter_count else '(n)'}, as "
                f"the class {class_name} requires: {error}. Change __init__, or choose another "
                "--class"
            )

    def run_function[Value](
        self, function: Callable[[LearnerFactory], Value], options: WorkerOptions, *callbacks: Any
    ) -> Value:
        """Return `function(factory)`, computed in a worker.

        Without `options.key`, no state of an earlier call can affect it. A learner that has no
        global state reuses a worker all the same.
        """
        if options.key is None and (self.is_traceable or self.is_library_code):
            options = replace(options, key=self.key)
        return run_in_worker(partial(_call_with_factory, function, self), options, *callbacks)


@contextmanager
def open_learner(
    learner: LearnerArgument,
    *,
    preload: tuple[str, ...] = (),
    shows_output: bool = False,
    trial_timeout: float = 0,
) -> Iterator[LearnerSource]:
    """Resolve a built-in name, `FILE.py`, `FILE.py:NAME`, `package.module:NAME` or a class."""
    source = _parse_argument(learner)
    if source.is_library_code:
        yield _inspect_built_in(source)
        return
    source = replace(source, key=uuid4().hex)
    options = WorkerOptions(
        timeout=_IMPORT_TIMEOUT_FACTOR * max(trial_timeout, TRIAL_TIMEOUT_SECONDS),
        key=source.key,
        preload=preload,
        shows_output=shows_output,
    )
    try:
        try:
            source = run_in_worker(partial(_inspect_learner, source), options)
        except WorkerError as error:
            if isinstance(source.origin, UserModule):
                raise source.origin.to_input_error(error) from None
            raise InputError(f"cannot load {source.name}: it {error.cause}") from None
        yield source
    finally:
        release_workers(source.key)


def inspect_live_learner(factory: LearnerFactory) -> LearnerSource:
    """Return the name and signature of a learner that will run in the calling process."""
    check_factory(factory, name := _get_name(factory))
    return LearnerSource(name=name, origin=b"", signature_errors=_list_signature_errors(factory))


def list_built_in_names() -> list[str]:
    return [module.name.replace("_", "-") for module in pkgutil.iter_modules(learners.__path__)]


def get_built_in_module(name: str) -> str:
    if name not in (names := list_built_in_names()):
        raise InputError(f"{name!r} is not a built-in learner: use one of {', '.join(names)}")
    return f"{learners.__name__}.{name.replace('-', '_')}"


def _parse_argument(learner: LearnerArgument) -> LearnerSource:
    if not isinstance(learner, str | PathLike):
        return _parse_object(learner)
    name = fspath(learner).strip()
    home, attribute = (name, "") if is_file_name(name) or ":" not in name else name.rsplit(":", 1)
    source = partial(LearnerSource, name=name, attribute=attribute)
    if is_file_name(home):
        return source(origin=UserModule.from_path(Path(home)))
    if attribute and all(part.isidentifier() for part in home.split(".")):
        return source(origin=UserModule(home))
    if (built_in := name.lower().replace("_", "-")) in list_built_in_names():
        return source(origin=get_built_in_module(built_in))
    if built_in in SIEVES:
        raise InputError(f"{name} learns approximately, so only `rwverify learn` can run it")
    raise InputError(
        f"{name!r} names no learner: give FILE.py, FILE.py:NAME, package.module:NAME or one of "
        f"{', '.join(list_built_in_names())}"
    )


def _get_name(factory: LearnerFactory) -> str:
    return str(getattr(factory, "__name__", None) or getattr(factory, "name", repr(factory)))


def _parse_object(factory: LearnerFactory) -> LearnerSource:
    check_factory(factory, name := _get_name(factory))
    home = getattr(get_definition(factory), "__module__", None) or ""
    is_built_in = home.startswith(f"{learners.__name__}.")
    if is_built_in and getattr(import_module(home), name, None) is factory:
        return LearnerSource(name=name, origin=home, attribute=name)
    try:
        return LearnerSource(name=name, origin=pickle_by_value(factory))
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"{name} cannot be sent to a worker process ({type(error).__name__}: {error}): "
            "put it in a file, and name it as FILE.py:NAME"
        ) from error


def _inspect_learner(source: LearnerSource) -> LearnerSource:
    if not isinstance(origin := source.origin, bytes):
        label = origin.file.name if isinstance(origin, UserModule) and origin.file else str(origin)
        attribute, is_chosen = find_learner(_load_origin(origin), label, source.attribute)
        is_shown = is_chosen and not source.is_library_code  # Reports say which class was checked.
        source = replace(source, attribute=attribute, name=source.name + f":{attribute}" * is_shown)
    factory = source.load_factory()
    definition, part = get_definition(factory), find_vocabulary_part(factory)
    texts = ["".join(lines) for lines in user_sources.values()]
    own_count = len(texts) + 1  # With the module of the class itself.
    for base in getattr(definition, "__mro__", [definition, object])[:-1]:
        with suppress(OSError, TypeError):  # An installed package's class.
            texts.append(inspect.getsource(inspect.getmodule(base) or base))
    learns = getattr(factory, "learns", None)
    return replace(
        source,
        learns=learns if isinstance(learns, str) else None,
        proved_class=part.learns if part else None,
        is_traceable=is_traceable(factory),
        is_randomized=mentions_entropy(texts),
        thresholds=find_thresholds(set(texts[:own_count])),
        signature_errors=_list_signature_errors(factory),
    )


_inspect_built_in = cache(_inspect_learner)


def _list_signature_errors(factory: LearnerFactory) -> tuple[str | None, ...]:
    signature = inspect.signature(get_definition(factory), annotation_format=Format.FORWARDREF)
    errors: list[str | None] = [None, None]
    for parameter_count in (0, 1):
        try:
            signature.bind(1, *[1] * parameter_count)
        except TypeError as error:
            errors[parameter_count] = str(error)
    return tuple(errors)


@cache
def _load_origin(origin: UserModule | bytes | str) -> Any:
    if isinstance(origin, str):
        return import_module(origin)
    seed_generators(0)
    if isinstance(origin, UserModule):
        return origin.load()
    try:
        return unpickle_by_value(origin)
    except Exception as error:
        raise InputError(
            f"a worker process cannot rebuild the learner ({type(error).__name__}: {error}): "
            "put it in a file, and name it as FILE.py:NAME"
        ) from None


def _call_with_factory[Value](
    function: Callable[[LearnerFactory], Value], source: LearnerSource
) -> Value:
    return function(source.load_factory())
