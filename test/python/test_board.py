"""The options of a board reach it from Python. Here `ssh` is only a shell; test/kernels has tests with a real one."""

import os

import numpy as np
import pytest
import tilewright
import triton
import triton.language as tl


@triton.jit
def double(x, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(x + at, 2 * tl.load(x + at))


@pytest.fixture
def board(tmp_path, monkeypatch):
    (tmp_path / "ssh").write_text("#!/bin/sh\nexec sh\n")
    (tmp_path / "ssh").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    tilewright.use("riscv64-rvv", remote="board", remote_prefix="qemu-riscv64 -cpu rv64,v=true,vext_spec=v1.0,vlen=512")
    yield
    tilewright.use("host")


def test_an_autotuned_kernel_runs_on_the_board(board, caplog):
    tuned = triton.autotune([triton.Config({"BLOCK": block}) for block in (16, 64)], key=[])(double)
    x = np.arange(128, dtype=np.float32)
    tuned[lambda config: (128 // config["BLOCK"],)](x)
    np.testing.assert_array_equal(x, 2 * np.arange(128))
    assert tilewright.last_device().startswith("board (")
    assert "VLEN 512" in tilewright.last_device()
    assert "times are from the board's clock" in caplog.text
