"""Loading of built-in claims against a library module whose source has been edited."""

import pkgutil
import sys
from contextlib import contextmanager
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from unittest.mock import patch

from support.edits import edit_source

import rwverify
from rwverify.claims import list_claims

SUITE = "rwverify.properties"


def import_claims(family):
    package = import_module(f"{SUITE}.{family.replace('-', '_')}")
    modules = pkgutil.iter_modules(package.__path__, f"{package.__name__}.")
    return {claim.id: claim for each in modules for claim in list_claims(import_module(each.name))}


@contextmanager
def load_edited_claims(directory, module, old, new, *, family):
    """Yield the claims of `family` by id, with `old` replaced by `new` in `module`."""
    import_claims(family)  # The family's other imports must bind the original module.
    original, path = import_module(f"rwverify.{module}"), directory / "edited.py"
    path.write_text(edit_source(original, (old, new)))
    edited = module_from_spec(spec := spec_from_file_location(original.__name__, path))
    package, _, name = original.__name__.rpartition(".")
    loaded = {key: sys.modules.pop(key) for key in list(sys.modules) if key.startswith(SUITE)}
    try:
        sys.modules[original.__name__] = edited
        spec.loader.exec_module(edited)
        with patch.object(sys.modules[package], name, edited), patch.object(rwverify, "properties"):
            yield import_claims(family)
    finally:
        sys.modules.update(loaded | {original.__name__: original})
