"""Runs the `sh` blocks of the README and the docs.

`test` runs the README's test command in the checkout. `others` runs every other block, outside it.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]
RECIPE_MARKER = "my_learner.py"

# The installed package must hold every claim, and no top-level name but its own. cvc5 then decides
# each of the audit's queries again.
INSTALLED_AUDIT = """
.venv/bin/pip install -c constraints.txt ".[cross-check]"
python=$PWD/.venv/bin/python
mkdir ../empty && cd ../empty
if "$python" -c "import properties" 2>/dev/null; then exit 1; fi
list='import rwverify.auditing.catalogue as c; print([k.id for k in c.select_claims([])])'
diff <("$python" -c "$list") <("$CHECKOUT/.venv/bin/python" -c "$list")
"$python" -m rwverify audit --cross-check --html audit.html | tail -n 20
"""

# A user's repository, as the CI recipe expects it.
RECIPE_SETUP = """
"$CHECKOUT/.venv/bin/rwverify" source rom-dnf > my_learner.py
git init --quiet . && git add my_learner.py
git -c user.name=CI -c user.email=ci@example.invalid commit --quiet -m "Add the learner"
git update-ref refs/remotes/origin/main HEAD
"""


def read_blocks(page: Path, header: str = "sh") -> list[str]:
    return re.findall(rf"^```{header}\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)


def run_block(block: str, directory: Path) -> None:
    print(f"+ {block.strip()}", flush=True)
    path = f"{directory / '.venv/bin'}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"CHECKOUT": str(ROOT), "PATH": path}
    command = ["bash", "-euo", "pipefail", "-c", block]
    subprocess.run(command, cwd=directory, env=environment, check=True)


def run_other_blocks(install_block: str, project: Path) -> None:
    clone = project / "rwverify"
    ignored = shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__")
    shutil.copytree(ROOT, clone, ignore=ignored)
    run_block(install_block, clone)
    run_block(INSTALLED_AUDIT, clone)
    for page in sorted((ROOT / "docs").glob("*.md")):
        for block in read_blocks(page):
            if RECIPE_MARKER in block:
                [claims] = read_blocks(ROOT / "docs/claims.md", 'python title="my_claims.py"')
                (project / "my_claims.py").write_text(claims)
                run_block(RECIPE_SETUP + block, project)
            else:
                run_block(block, clone)


if __name__ == "__main__":
    install_block, test_block = read_blocks(ROOT / "README.md")
    if sys.argv[1:] == ["test"]:
        run_block(test_block, ROOT)
    else:
        with TemporaryDirectory() as directory:
            run_other_blocks(install_block, Path(directory))
