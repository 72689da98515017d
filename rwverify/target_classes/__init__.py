"""Target classes that a learner can be checked against, one per module."""

import pkgutil
from importlib import import_module
from typing import cast

from rwverify.errors import InputError
from rwverify.target_classes.definition import TargetClass


def list_class_names() -> list[str]:
    modules = (module.name for module in pkgutil.iter_modules(__path__))
    return [module.replace("_", "-") for module in modules if module != "definition"]


def get_target_class(name: str) -> TargetClass:
    """Return the target class called `name`, such as "rom-dnf"."""
    name = name.strip().lower()
    if name not in (names := list_class_names()):
        raise InputError(f"{name!r} is not a class of targets: use one of {', '.join(names)}")
    return cast(TargetClass, import_module(f"{__name__}.{name.replace('-', '_')}").CLASS)
