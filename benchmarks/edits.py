"""The guard on faulty and harmless edits of plain learners"""

import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from rwverify.guard import check, replay

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from support.learner_edits import EDITS, write_edit


def iter_rows(classes=tuple(EDITS), seeds=(0,), jobs=None, names=None) -> Iterator[dict[str, str]]:
    for seed in seeds:
        for class_name in classes:
            _, faulty, harmless = EDITS[class_name]
            for name in names or faulty | harmless:
                with TemporaryDirectory() as directory:
                    path, start_time = write_edit(Path(directory), class_name, name), perf_counter()
                    report = check(path, class_name=class_name, seed=seed, jobs=jobs)
                    seconds, witness = perf_counter() - start_time, report.witness
                    original_path = write_edit(Path(directory), class_name, "unchanged")
                    replays = [replay(witness, each) for each in (path, original_path) if witness]
                yield {
                    "class": class_name,
                    "edit": name,
                    "label": "faulty" if name in faulty else "harmless",
                    "exit": str(report.exit_code.value),
                    "witness": f"{witness['kind']}, n = {witness['n']}" if witness else "",
                    "replay: edit, original": ", ".join(str(r.exit_code.value) for r in replays),
                    "seconds": f"{seconds:.1f}",
                }
