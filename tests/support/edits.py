"""Functions that apply text replacements to a module's source and import the result."""

import inspect
import sys
from importlib.util import module_from_spec, spec_from_file_location


def import_file(path):
    module = sys.modules[str(path)] = module_from_spec(spec_from_file_location(str(path), path))
    exec(compile(path.read_bytes(), path, "exec"), vars(module))  # Bypasses the bytecode cache.
    return module


def edit_source(module, *changes):
    """Return the source of `module` with each (old, new) pair applied. `old` must occur once."""
    text = inspect.getsource(module)
    for old, new in changes:
        assert text.count(old) == 1, f"{old!r} occurs {text.count(old)} times"
        text = text.replace(old, new)
    return text


def import_edited_module(module, directory, *changes):
    path = directory / "edited.py"
    path.write_text(edit_source(module, *changes))
    return import_file(path)
