"""Plots the results of `compare`."""

from io import BytesIO
from pathlib import Path

lazy from matplotlib.figure import Figure

from rwverify.comparison.api import Comparison
from rwverify.errors import InputError, require_extra
from rwverify.files import write_atomically

_PLOT_FORMATS = ("png", "svg", "pdf")


def check_plot_format(path: Path) -> str:
    """Return the image format of `path`; fail early if it is unknown or matplotlib is missing."""
    if (suffix := path.suffix[1:].lower()) not in _PLOT_FORMATS:
        raise InputError(f"--plot is {path}: end its name with .{', .'.join(_PLOT_FORMATS)}")
    require_extra("plot", module="matplotlib", option="--plot")
    return suffix


def write_plot(comparison: Comparison, path: Path) -> None:
    """Plot mistakes against n, one panel per family, with the bound in a log-scale panel above."""
    suffix = check_plot_format(path)
    workloads = [each.workload for each in comparison.standings[0].measurements]
    families = list(dict.fromkeys(workload.family for workload in workloads))
    row_count = 1 + any(workload.bound for workload in workloads)
    figure = Figure(figsize=(3.4 * len(families), 2 + 1.6 * row_count), layout="constrained")
    grid = figure.subplots(
        row_count, len(families), squeeze=False, sharex="col", height_ratios=[1, 2][-row_count:]
    )
    for family, column in zip(families, grid.T, strict=True):
        for result in comparison.standings:
            points = [each for each in result.measurements if each.workload.family == family]
            sizes, means = [p.workload.n for p in points], [p.mistakes.mean for p in points]
            radii = [each.mistakes.high - each.mistakes.mean for each in points]
            # matplotlib treats "$" as mathtext, and omits a label that starts with "_".
            label = " " + result.learner.replace("$", r"\$")
            for axes in column:
                axes.errorbar(sizes, means, radii, marker="o", markersize=3, capsize=3, label=label)
        if row_count == 2:
            column[0].plot(sizes, [p.workload.bound for p in points], "k--", label=" the bound")
            column[0].set_yscale("log")
        column[0].set_title(family)
        column[-1].set(xlabel="n", xticks=sizes, ylim=(0, None))
    for axes in grid[:, 0]:
        axes.set_ylabel("mistakes")
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    buffer = BytesIO()
    figure.savefig(buffer, format=suffix, dpi=150)
    write_atomically(path, buffer.getvalue())
