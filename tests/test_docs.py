"""Runs every example in the README and the docs, in order, in an empty directory.

A `python` block is executed, and a block with a title is saved under that name. In a `console`
block each command's output must match the lines below it, up to white space; `...` is anything.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w*)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


def list_examples(page):
    blocks = BLOCK.findall(page.read_text())
    return [block for block in blocks if block[0] in ("python", "console") or block[1]]


def is_match(expected, output):
    pieces = ("".join(piece.split()) for piece in expected.split("..."))
    return re.fullmatch(".*".join(map(re.escape, pieces)), "".join(output.split()))


def run_console_block(block):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for exchange in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, _, expected = exchange.partition("\n")
        output = subprocess.run(
            command,
            shell=True,
            env=os.environ | {"PATH": path},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ).stdout
        assert is_match(expected, output), f"$ {command}\n{output}"


@pytest.mark.parametrize(
    "page", [page for page in PAGES if list_examples(page)], ids=lambda p: p.name
)
def test_examples_give_documented_output(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    namespace = {"__name__": "example"}
    for language, title, text in list_examples(page):
        if title:
            Path(title).write_text(text)
        elif language == "python":
            exec(compile(text, page.name, "exec"), namespace)
        else:
            run_console_block(text)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    prose = re.sub("`[^`]*`", "", BLOCK.sub("", page.read_text()))
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_readme_links_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_is_match_rejects_changed_output():
    assert is_match("3 proved ... Every\n  verdict", "3 proved, 1 refuted. Every verdict\n")
    assert not is_match("3 proved ... Every verdict", "2 proved, 1 refuted. Every verdict")
