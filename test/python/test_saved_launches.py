import json
import subprocess

import numpy as np
import pytest
import tilewright
import torch
import triton
import triton.language as tl


@triton.jit
def scale(x_ptr, y_ptr, n, stride, factor, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(y_ptr + at, tl.load(x_ptr + at * stride, at < n) * factor, at < n)


@triton.jit
def add_parts(x, x_storage, p, p_0_):
    tl.store(x, tl.load(x_storage) + tl.load(p[0]) + tl.load(p_0_))


@triton.jit(repr=lambda _: "fill_with_five")
def fill(x_ptr):
    tl.store(x_ptr, 5)


AMOUNT = tl.constexpr(1)


@triton.jit
def add_global(x_ptr):
    tl.store(x_ptr, tl.sum(tl.load(x_ptr + tl.arange(0, 2))) + AMOUNT)


def replay(folder, name, *flags):
    """The buffer `name` after a run of the one launch in the folder."""
    (launch,) = folder.glob("*/launch.json")
    subprocess.run(["tilewright", "run", launch, *(flags or ["--target=interpreter"]), f"--out={folder}"], check=True)
    return np.load(folder / f"{name}.npy")


@pytest.mark.parametrize("source", ["ir", "python"])
def test_views_of_one_storage_still_overlap(host, tmp_path, source):
    x = torch.arange(40.0)
    with tilewright.save_launches(tmp_path, source=source):
        scale[(1,)](x[3:], x[1:], 16, 2, 0.5, BLOCK=16)
    np.testing.assert_array_equal(replay(tmp_path, "x_ptr"), x)


def test_similar_names_stay_apart(host, tmp_path):
    x, one = np.zeros(3, np.int32), np.ones(1, np.int32)
    with tilewright.save_launches(tmp_path, source="python"):
        add_parts[(np.int64(1),)](x[1:], one, (2 * one,), 4 * one)
    assert replay(tmp_path, "x").tolist() == [0, 7, 0]


def test_weights_at_an_odd_address(host, tmp_path):
    weights = np.frombuffer(b"?" + np.arange(16, dtype=np.float32).tobytes(), np.float32, offset=1)
    with tilewright.save_launches(tmp_path):
        scale[(1,)](weights, np.zeros(16, np.float32), 16, 1, 2.0, BLOCK=16)
    np.testing.assert_array_equal(replay(tmp_path, "y_ptr"), 2 * weights)


def test_a_misaligned_view_of_an_output_is_refused(host, tmp_path):
    x = np.zeros(16, np.float32)
    with pytest.raises(ValueError, match="cannot all be aligned"), tilewright.save_launches(tmp_path):
        scale[(1,)](x.view(np.uint8)[1:-3].view(np.float32), x, 2, 2, 1.0, BLOCK=16)
    assert not list(tmp_path.iterdir())


def test_compare_builds_the_source_with_upstream_too(host, tmp_path):
    with tilewright.save_launches(tmp_path, source="python"):
        scale[(2,)](torch.randn(500), torch.zeros(500), 500, 1, 0.5, BLOCK=256)
    launch = tmp_path / "scale-0/launch.json"
    assert json.loads(launch.read_text())["source"].endswith("test_saved_launches.py")
    report = subprocess.check_output(
        ["tilewright", "compare", launch, "--target=gfx942", "--upstream", "--format=json"]
    )
    columns = [(each["title"], each["verdict"]) for each in json.loads(report)["columns"]]
    assert columns == [("gfx942", "right"), ("gfx942 upstream", "right")]


def test_a_binary_whose_kernel_has_another_name(tmp_path):
    tilewright.use("gfx942")
    with tilewright.save_launches(tmp_path, source="python"):
        kernel = fill[(1,)](np.zeros(1, np.int32))
    assert kernel.name == "fill_with_five"
    (binary := tmp_path / "kernel.hsaco").write_bytes(kernel.asm["hsaco"])
    assert replay(tmp_path, "x_ptr", "--target=gfx942", f"--binary={binary}") == 5


def test_a_changed_global_is_saved_in_ir_which_upstream_builds_too(host, tmp_path, monkeypatch):
    monkeypatch.setitem(globals(), "AMOUNT", tl.constexpr(5))
    with tilewright.save_launches(tmp_path, source="python"):
        add_global[(1,)](np.ones(2, np.int32))
    assert replay(tmp_path, "x_ptr").tolist() == [7, 1]
    command = ["tilewright", "compare", tmp_path / "add_global-0/launch.json", "--target=gfx942", "--upstream"]
    assert "gfx942 upstream" in subprocess.check_output(command, text=True)
