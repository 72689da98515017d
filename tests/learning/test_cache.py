"""Tests that the kernel cache avoids recompilation and never changes a result."""

import os
import subprocess
import sys

import pytest
from numba.core.event import install_recorder

KERNEL_TEMPLATE = "def kernel(x):\n    return x + {}\n"


@pytest.fixture
def compile_kernel(tmp_path, monkeypatch):
    from rwverify.engines.runs.compiled import jit

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return jit.compile_kernel


def test_kernel_is_compiled_once_per_source(compile_kernel, tmp_path):
    assert [compile_kernel(KERNEL_TEMPLATE.format(k))(1) for k in (1, 2)] == [2, 3]
    inodes = {path: path.stat().st_ino for path in tmp_path.rglob("*.nbc")}
    assert len(inodes) == 2 and compile_kernel(KERNEL_TEMPLATE.format(1))(1) == 2
    assert inodes == {path: path.stat().st_ino for path in tmp_path.rglob("*.nbc")}


def flip_middle_bytes(data):
    middle = len(data) // 2
    return (
        data[:middle]
        + bytes(255 - byte for byte in data[middle : middle + 64])
        + data[middle + 64 :]
    )


@pytest.mark.parametrize("suffix", ["nbc", "nbi", "py"])
@pytest.mark.parametrize("corrupt", [lambda data: data[:20], flip_middle_bytes])
def test_corrupt_entry_is_rebuilt_once(compile_kernel, tmp_path, suffix, corrupt):
    compile_kernel(KERNEL_TEMPLATE.format(1))(1)
    (path,) = tmp_path.rglob(f"*.{suffix}")
    path.write_bytes(corrupt(path.read_bytes()))
    with install_recorder("numba:compile") as rebuild:
        assert compile_kernel(KERNEL_TEMPLATE.format(1))(1) == 2
    with install_recorder("numba:compile") as reload:
        assert compile_kernel(KERNEL_TEMPLATE.format(1))(1) == 2
    assert rebuild.buffer and not reload.buffer


def test_numba_cache_dir_replaces_default_directory(compile_kernel, tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "configured"))
    assert compile_kernel(KERNEL_TEMPLATE.format(1))(1) == 2
    assert [path.name for path in tmp_path.iterdir()] == ["configured"]
    assert list(tmp_path.rglob("*.nbc"))


def test_numba_disable_jit_runs_python(tmp_path):
    program = "import rwverify; assert rwverify.learn('x1 x2 | x3', compiled=True).identified"
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1", "XDG_CACHE_HOME": str(tmp_path)}
    subprocess.run([sys.executable, "-c", program], env=environment, check=True)
    assert not list(tmp_path.rglob("kernel_*"))


def test_kernel_compiles_if_cache_directory_cannot_be_created(compile_kernel, tmp_path):
    (tmp_path / "rwverify").write_text("not a directory")
    assert compile_kernel(KERNEL_TEMPLATE.format(1))(1) == 2
