"""The options and arguments that several commands share."""

from typing import Annotated

from typer import Argument, Option

LEARNER_HELP = "A built-in name, FILE.py, FILE.py:NAME or package.module:NAME."
TARGET_HELP = "A formula such as 'x1 x2 | ~x3', or a .pla, .dnf or .bnet file"

Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Seed = Annotated[int, Option(min=0, help="The seed of every random choice.")]
Jobs = Annotated[int | None, Option(min=1, help="Worker processes.", show_default="one per core")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster at this address.")
]
VariableCount = Annotated[
    int | None, Option("--n", help="The number of variables, irrelevant ones included.")
]
Output = Annotated[str | None, Option(metavar="NAME", help="Which of a file's outputs to use.")]
Learner = Annotated[str, Argument(metavar="LEARNER", help=LEARNER_HELP)]
ClassName = Annotated[
    str | None,
    Option(
        "--class",
        metavar="CLASS",
        help="The targets: rom-dnf, ro-dnf, junta or conjunction.",
        show_default="the learner's own, or rom-dnf",
    ),
]
TrialTimeout = Annotated[
    float, Option(metavar="S", help="The CPU seconds that one call of your learner may take.")
]
