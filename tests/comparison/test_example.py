from pathlib import Path

from support.sources import inspect_learner

from rwverify.comparison.exact_costs import compute_expectations, list_differences
from rwverify.comparison.paired_runs import Workload, count_mistakes
from rwverify.guard import check
from rwverify.target_classes.rom_dnf import CLASS

EXAMPLE_PATH = str(Path(__file__).parents[2] / "examples" / "fewer_mistakes.py")


def test_example_is_proved_for_all_n():
    assert check(EXAMPLE_PATH, only="proof", jobs=1).passed


def test_example_is_no_worse_on_any_small_target():
    example, original = (
        compute_expectations(inspect_learner(name), "rom-dnf") for name in (EXAMPLE_PATH, "rom-dnf")
    )
    amounts = [each.amount for each in list_differences(CLASS, example, original)]
    assert (len(amounts), sum(amount < 0 for amount in amounts), max(amounts)) == (74, 68, 0)


def test_example_halves_mistakes_on_16_terms_of_width_4():
    """Use the first 4 walks of `compare`, truncated to stay below the compilation threshold."""
    family = next(each for each in CLASS.test_plan.families if each.name == "width 4")
    workload = Workload.from_family(CLASS, family, 64, trial_count=16_000, seed=0)
    example, original = (
        sum(run.mistakes for run in count_mistakes(inspect_learner(name), workload, range(4)))
        for name in (EXAMPLE_PATH, "rom-dnf")
    )
    assert 2 * example <= original
