"""Size-limited reading and atomic writing of users' files."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from rwverify.errors import InputError


@contextmanager
def translate_os_errors(action: str) -> Iterator[None]:
    """Turn an OSError in the block into the InputError "cannot `action`: reason"."""
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot {action}: {error.strerror}") from error


def read_text(path: Path, *, limit: int) -> str:
    """Return the UTF-8 text of `path`, of at most `limit` characters, with normalised newlines."""
    try:
        with translate_os_errors(f"read {path}"), path.open(encoding="utf-8-sig") as file:
            text = file.read(limit + 1)
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text: save it again as UTF-8") from error
    if len(text) > limit:
        raise InputError(f"{path} is longer than the limit of {limit:,} characters")
    return text


def write_atomically(path: Path, content: str | bytes) -> None:
    """Create or replace the file `path`. On failure, an existing file is left unchanged."""
    data = content.encode() if isinstance(content, str) else content
    destination = path.resolve()
    temporary = destination.parent / f".{uuid4().hex}.tmp"
    with translate_os_errors(f"write {path}"):
        if path.exists() and not path.is_file():  # A device or a pipe must not be replaced.
            path.write_bytes(data)
            return
        if destination.exists() and not os.access(destination, os.W_OK):
            raise InputError(f"cannot write {path}: it is read-only")
        try:
            temporary.write_bytes(data)
            if destination.exists():
                shutil.copymode(destination, temporary)
            os.replace(temporary, destination)
        finally:
            temporary.unlink(missing_ok=True)
