import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Timer
from typing import Annotated

from typer import Argument, Exit, Option

from rwverify.cli import options
from rwverify.cli.shared import print_result
from rwverify.errors import InputError
from rwverify.sieves.names import DEFAULT_DELTA, DEFAULT_EPSILON, DEFAULT_SIEVES, SIEVES
lazy from rwverify.engines.learning import learn
lazy from rwverify.formats.loading import detect_grid_notation, load_target
lazy from rwverify.reports import learning as view
lazy from rwverify.reports import sieves as sieve_view
lazy from rwverify.sieves.learning import learn_approximately
lazy from rwverify.terminal import show_progress

_GRACE_SECONDS = 5
_TARGET_HELP = (
    f"{options.TARGET_HELP}; or, to learn approximately, 'top(2 chi(x1 x2) - chi(x3))', "
    "'ubox(b=4: x1=1..2 | x2>=3)' or a .top or .ubox file."
)


def run_command(
    target: Annotated[str, Argument(metavar="TARGET", help=_TARGET_HELP)],
    n: options.VariableCount = None,
    output: options.Output = None,
    learner: Annotated[
        str | None,
        Option(
            "--learner",
            metavar="LEARNER",
            help="rom-dnf, ro-dnf, rvl, elimination, FILE.py, FILE.py:NAME or "
            f"package.module:NAME; or, to learn approximately, one of {', '.join(SIEVES)}.",
            show_default="one that suits the target",
        ),
    ] = None,
    walk: Annotated[
        str | None,
        Option(metavar="KIND", help="uniform, lazy, simple or steered.", show_default="uniform"),
    ] = None,
    trials: Annotated[
        int | None,
        Option(
            metavar="MAX",
            min=1,
            help="The maximum number of trials.",
            show_default="ends within a minute, or a sieve's own budget",
        ),
    ] = None,
    k: Annotated[
        int | None, Option("--k", min=0, help="A junta learner's bound on relevant variables.")
    ] = None,
    epsilon: Annotated[
        float | None,
        Option(help="An approximate learner's error.", show_default=str(DEFAULT_EPSILON)),
    ] = None,
    delta: Annotated[
        float | None, Option(help="Its probability of failure.", show_default=str(DEFAULT_DELTA))
    ] = None,
    seed: options.Seed = 0,
    trial_timeout: options.TrialTimeout = 5.0,
    json: options.Json = False,
) -> None:
    """Learn a target from a random walk, and report whether it is identified."""
    if learner is None and (notation := detect_grid_notation(target)):
        learner = DEFAULT_SIEVES[notation]
    if (sieve := (learner or "").strip().lower().replace("_", "-")) in SIEVES:
        _reject_options(f"{sieve} has its own source of examples", walk=walk, k=k)
        with show_progress("Learning") as progress:
            approximation = learn_approximately(
                target,
                learner=sieve,
                n=n,
                output=output,
                epsilon=DEFAULT_EPSILON if epsilon is None else epsilon,
                delta=DEFAULT_DELTA if delta is None else delta,
                seed=seed,
                budget=trials,
                progress=progress,
            )
        print_result(approximation, sieve_view.to_json, sieve_view.render_summary, json)
        raise Exit(approximation.exit_code)

    reason = "only an approximate learner, such as --learner bounded-walk, takes it"
    _reject_options(reason, epsilon=epsilon, delta=delta)
    loaded = load_target(target, n=n, output=output)
    with _defer_interrupt() as is_interrupted, show_progress("Learning") as progress:
        run = learn(
            loaded,
            learner=learner,
            walk="uniform" if walk is None else walk,
            trials=trials,
            seed=seed,
            k=k,
            trial_timeout=trial_timeout,
            progress=progress,
            is_interrupted=is_interrupted,
        )
    print_result(run, view.to_json, view.render_summary, json)
    raise Exit(run.exit_code)


def _reject_options(reason: str, **values: object) -> None:
    for option, value in values.items():
        if value is not None:
            raise InputError(f"leave out --{option}: {reason}")


@contextmanager
def _defer_interrupt() -> Iterator[Callable[[], bool]]:
    """Yield a test for a first SIGINT. A second, or `_GRACE_SECONDS`, raises KeyboardInterrupt."""
    timer = Timer(_GRACE_SECONDS, signal.raise_signal, [signal.SIGINT])

    def handle_interrupt(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        timer.start()

    previous_handler = signal.signal(signal.SIGINT, handle_interrupt)
    try:
        yield lambda: signal.getsignal(signal.SIGINT) is not handle_interrupt
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, previous_handler)
