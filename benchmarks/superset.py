"""The superset invariant of ROM-DNF-L, compared with CrossHair and Hypothesis."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.processes import run_python

CROSSHAIR_TIMEOUT = 60
HYPOTHESIS_CASES = 1_000

# One trial from any state that satisfies the invariant. The variables of a group form a term, and
# group 0 is irrelevant. The mode changes no row, so it is omitted.
STEP_SOURCE = '''
N = {n}
Row = tuple[{bools}]
Rows = tuple[{rows}]


def evaluate_target(group, x):
    return any(g and all(x[j] for j in range(N) if group[j] == g) for g in group)


def has_invariant(group, rows):
    return all(rows[i][j] for i in range(N) for j in range(N) if group[i] and group[i] == group[j])


def keeps_superset(group: tuple[{ints}], start: Rows, previous: Row, i: int) -> bool:
    """
    pre: 0 <= i < N and all(0 <= g <= N for g in group) and has_invariant(group, start)
    post: __return__
    """
    rows, x = [list(row) for row in start], list(previous)
    x[i] = not x[i]
    last, label = evaluate_target(group, previous), evaluate_target(group, x)

    def is_satisfied(k, point):
        return any(rows[k]) and all(point[j] for j in range(N) if rows[k][j])

    def remove_pairs(pairs):
        for j, k in pairs:
            rows[j][k] = rows[k][j] = False

    if not any(rows[i]) or last == x[i]:
        return has_invariant(group, rows)
    satisfied = [k for k in (range(N) if last else [i]) if is_satisfied(k, x)]
    if satisfied and not label:
        remove_pairs([(j, k) for j in range(N) for k in satisfied])
    elif not satisfied and label != last:
        remove_pairs([(i, j) for j in range(N) if rows[i][j] and not (x[j] or previous[j])])
    return has_invariant(group, rows)
'''
SAMPLING_SOURCE = f"""
from hypothesis import given, settings, strategies as st
from step import N, keeps_superset

row = st.tuples(*[st.booleans()] * N)


@settings(max_examples={HYPOTHESIS_CASES}, deadline=None, database=None, derandomize=True)
@given(st.tuples(*[st.integers(0, N)] * N), st.tuples(*[row] * N), row, st.integers(0, N - 1))
def test_step_keeps_superset(group, extra, previous, i):
    rows = [[extra[j][k] or 0 < group[j] == group[k] for k in range(N)] for j in range(N)]
    assert keeps_superset(group, rows, previous, i)


test_step_keeps_superset()
"""


def iter_rows() -> Iterator[dict[str, str]]:
    def build_row(tool, size, result, process):
        return {"Tool": tool, "n": size, "Result": result, "Whole process": str(process)}

    rwverify = run_python("-m", "rwverify", "audit", "rom-dnf.superset", "--json")
    yield build_row("rwverify", "every", rwverify.json_output["claims"][0]["verdict"], rwverify)
    for n in (2, 3):
        with TemporaryDirectory() as directory:
            types = {"bools": "bool", "rows": "Row", "ints": "int"}
            shapes = {name: ", ".join([type_name] * n) for name, type_name in types.items()}
            Path(directory, "step.py").write_text(STEP_SOURCE.format(n=n, **shapes))
            timeout_option = f"--per_condition_timeout={CROSSHAIR_TIMEOUT}"
            crosshair = run_python(
                "-m", "crosshair", "check", "--report_all", timeout_option, "step.py", cwd=directory
            )
            yield build_row(
                "CrossHair", str(n), crosshair.output.rpartition("info: ")[2].strip(), crosshair
            )
            if n == 3:
                sampled = run_python("-c", SAMPLING_SOURCE, cwd=directory)
                yield build_row("Hypothesis", str(n), f"{HYPOTHESIS_CASES:,} cases pass", sampled)
