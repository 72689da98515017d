"""The entry point of the `rwverify` command. It maps exceptions to exit codes."""

import errno
import io
import os
import re
import signal
import sys

from rwverify.errors import InputError, UndecidedError, print_message
lazy from rwverify.cli.app import app
lazy from rwverify.verdicts import ExitCode

# The exit codes that a shell reports for SIGINT and SIGPIPE.
_SIGINT_EXIT_CODE, _SIGPIPE_EXIT_CODE = 130, 141
_WRITE_ERRNOS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EBADF, errno.EIO)


def main() -> None:
    # Tasks run in parallel processes, so BLAS threads only add overhead.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        code = _run_app([*map(_escape_statement, sys.argv[1:])])
    except KeyboardInterrupt:
        code = _SIGINT_EXIT_CODE
    # SIGINT must not interrupt the shutdown of the workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.exit(code)


def _run_app(arguments: list[str]) -> int | str | None:
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: SIM115
    if sys.stdout is None:
        _print_error("standard output is closed")
        return ExitCode.BAD_INPUT
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        try:
            app(arguments, prog_name="rwverify")
        except SystemExit as ending:
            # Typer ends on a closed pipe with 1, which here would mean a fault.
            if isinstance(ending.__context__, BrokenPipeError):
                raise ending.__context__ from None
            sys.stdout.flush()
            return ending.code
    except (InputError, UndecidedError) as error:
        _print_error(str(error))
        return ExitCode.BAD_INPUT if isinstance(error, InputError) else ExitCode.UNDECIDED
    except BrokenPipeError:
        _discard_output(1)
        return _SIGPIPE_EXIT_CODE
    except OSError as error:
        if error.errno not in _WRITE_ERRNOS:
            raise
        _discard_output(1)
        _print_error(f"cannot write {error.filename or 'the output'}: {error.strerror}")
        return ExitCode.BAD_INPUT
    return ExitCode.HOLDS


def _print_error(message: str) -> None:
    try:
        print_message(message)
    except OSError:
        _discard_output(2)


def _discard_output(descriptor: int) -> None:
    """Redirect `descriptor` to the null device, so the flush at exit cannot alter the exit code."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


def _escape_statement(argument: str) -> str:
    """Prefix a space to a statement like `-log(1 - x) >= x`, so it is not parsed as options."""
    return f" {argument}" if re.match(r"-(?!-).*[<>=≤≥≠]", argument) else argument
