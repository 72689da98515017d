"""Exact expected mistakes of ROM-DNF-L, compared with the model checker Storm."""

from collections.abc import Iterable, Iterator
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.processes import ProcessResult, run_python
from rwverify.concepts.dnf import Dnf
from rwverify.points import iter_set_bits

MAX_STORM_CPU_SECONDS = 100
TARGETS = (
    Dnf.from_monotone_terms(6, [[0, 1], [2, 3], [4, 5]]),
    Dnf.from_monotone_terms(7, [[0, 1], [2, 3], [4, 5, 6]]),
    Dnf.from_monotone_terms(8, [[0, 1], [2, 3, 4], [5, 6, 7]]),
)
STORM_SCRIPT = """
import json, sys, stormpy
program = stormpy.parse_prism_program(sys.argv[1])
properties = stormpy.parse_properties('P=? [F "identified"]; R=? [F "identified"]', program)
model = stormpy.build_model(program, properties)
results = [stormpy.model_checking(model, formula) for formula in properties]
mistakes = results[1].get_value(model.initial_states[0])
print(json.dumps({"states": model.nr_states, "expected_mistakes": mistakes}))
"""


def build_prism_model(target: Dnf) -> str:
    """Return a PRISM model of the learner on a walk from 0, with one flag per variable pair.

    Storm chooses uniformly among the enabled commands, and one is enabled for each flip.
    """
    variables = range(target.n)
    terms = [set(iter_set_bits(term.variables)) for term in target.terms]

    def join_and(parts: Iterable[str]) -> str:
        return f"({' & '.join(parts)})"

    def join_or(parts: Iterable[str]) -> str:
        return f"({' | '.join(parts)})"

    def get_flag(i: int, j: int) -> str:
        return f"t{min(i, j)}_{max(i, j)}"

    def encode_label(point: list[str]) -> str:
        return join_or(join_and(point[j] for j in term) for term in terms)

    def encode_row(i: int, point: list[str]) -> str:
        return join_and([get_flag(i, i), *(f"(!{get_flag(i, j)} | {point[j]})" for j in variables)])

    pairs = [*combinations(variables, 2), *zip(variables, variables, strict=True)]
    old = [f"x{j}" for j in variables]
    commands, rewards = [], []
    for i in variables:
        new = [*old[:i], f"!x{i}", *old[i + 1 :]]
        rises = f"{get_flag(i, i)} & !x{i} & !{encode_label(old)}"
        falls = f"{get_flag(i, i)} & x{i} & {encode_label(old)}"
        label = encode_label(new)
        true_rows = [encode_row(k, new) for k in variables]
        row = [get_flag(i, j) for j in variables]
        mistakes = {
            f"{rises} & {true_rows[i]} & !{label}": dict.fromkeys(row, "false"),
            f"{rises} & !{true_rows[i]} & {label}": {
                row[j]: f"{row[j]} & {new[j]}" for j in variables
            },
            f"{falls} & !{label} & {join_or(true_rows)}": {
                get_flag(j, k): f"{get_flag(j, k)} & !{true_rows[j]} & !{true_rows[k]}"
                for j, k in pairs
            },
            f"{falls} & !{label} & !{encode_row(i, old)} & !{join_or(true_rows)}": {
                row[j]: f"{row[j]} & {old[j]}" for j in variables
            },
            f"{falls} & (b != {label}) & {encode_row(i, old)} & !{join_or(true_rows)}": {"b": "!b"},
        }
        mistake = join_or(f"({guard})" for guard in mistakes)
        rewards.append(f"{mistake} : 1/{target.n};")
        for guard, changes in (*mistakes.items(), (f"!{mistake}", {})):
            updates = ({old[i]: new[i]} | changes).items()
            commands.append(f"[] {guard} -> " + " & ".join(f"({v}'={e})" for v, e in updates) + ";")
    exact = ("!" * all({j, k} - term for term in terms) + get_flag(j, k) for j, k in pairs)
    lines = [
        *("dtmc", "module learner"),
        *(f"{name} : bool init false;" for name in (*old, "b")),
        *(f"{get_flag(j, k)} : bool init true;" for j, k in pairs),
        *(*commands, "endmodule", "rewards", *rewards, "endrewards"),
        f'label "identified" = !b & {join_and(exact)};',
    ]
    return "\n".join(lines)


def run_storm(target: Dnf) -> ProcessResult:
    with TemporaryDirectory() as directory:
        model = Path(directory, "learner.prism")
        model.write_text(build_prism_model(target))
        return run_python("-c", STORM_SCRIPT, str(model), max_cpu_seconds=MAX_STORM_CPU_SECONDS)


def iter_rows() -> Iterator[dict[str, str]]:
    storm = None
    for target in TARGETS:
        rwverify = run_python("-m", "rwverify", "exact", str(target), "--json")
        storm = run_storm(target) if target is TARGETS[0] or (storm and storm.has_exited) else None
        mistakes, ratio = rwverify.json_output["expected_mistakes"], ""
        if storm and storm.has_exited:
            if abs(storm.json_output["expected_mistakes"] - mistakes) > 1e-4:
                raise RuntimeError(
                    f"on {target}, Storm gives {storm.json_output}, rwverify {mistakes}"
                )
            ratio = f"{storm.cpu_seconds / rwverify.cpu_seconds:.1f}"
        yield {
            "Target": str(target),
            "Expected mistakes": f"{mistakes:.5f}",
            "States kept": f"{rwverify.json_output['states']:,}",
            "rwverify exact": str(rwverify),
            "Storm's states": f"{storm.json_output['states']:,}"
            if storm and storm.has_exited
            else "",
            "Storm": str(storm or "not tried"),
            "Storm's CPU time over ours": ratio,
        }
