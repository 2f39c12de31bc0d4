"""`tilewright tune`, and the cache that it shares with `compile`."""

import json
import subprocess

import pytest
import triton
import triton.language as tl


@triton.autotune(
    configs=[triton.Config({"BLOCK": 128}, num_warps=2), triton.Config({"BLOCK": 16}, num_warps=1)], key=["n"]
)
@triton.jit
def row_sums(x_ptr, out_ptr, n, scale, BLOCK: tl.constexpr, SPLIT: tl.constexpr):
    # A program takes one block, so SPLIT blocks must cover the row.
    cols = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)
    x = tl.load(x_ptr + tl.program_id(0) * n + cols, mask=cols < n, other=0.0)
    tl.atomic_add(out_ptr + tl.program_id(0), tl.sum(x) * scale)


@triton.jit
def square(x_ptr, out_ptr, n, scale, BLOCK: tl.constexpr, SPLIT: tl.constexpr):
    at = tl.arange(0, BLOCK)[:, None] * n + tl.arange(0, BLOCK)[None, :]
    x = tl.load(x_ptr + at, mask=at < 4 * n, other=0.0)
    tl.store(out_ptr + at, tl.dot(x, x, input_precision="ieee"), mask=at < 1)


@pytest.fixture
def launch(tmp_path):
    path = tmp_path / "launch.json"
    arguments = [
        {"name": "x_ptr", "type": "*fp32", "shape": [4, 100], "fill": "normal"},
        {"name": "out_ptr", "type": "*fp32", "shape": [4], "fill": 0},
        {"name": "n", "type": "i32", "value": 100},
        {"name": "scale", "type": "fp32", "value": -1.0},
    ]
    described = {"source": __file__, "kernel": "row_sums", "grid": [4, "SPLIT"], "constants": {"SPLIT": 1}}
    path.write_text(json.dumps(described | {"args": arguments}))
    return path


@pytest.fixture
def command(tool, tmp_path):
    def call(*words, status=0):
        done = subprocess.run([tool, *words], capture_output=True, text=True, cwd=tmp_path)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    return call


def edit(launch, **changes):
    launch.write_text(json.dumps(json.loads(launch.read_text()) | changes))


@pytest.mark.targets("gfx942", "riscv64-rvv", "host")
def test_config_that_changes_the_results_loses(command, launch, target, tmp_path):
    text = command("tune", launch, f"--target={target}", "--vary=SPLIT=1,7")
    assert "4 configs, 3 measured, 0 pruned, 1 wrong, 0 failed" in text
    assert "wrong  BLOCK=16 SPLIT=1 " in text

    winner = json.loads((tmp_path / "launch.tuned.json").read_text())
    assert f"BLOCK={winner['constants']['BLOCK']} SPLIT={winner['constants']['SPLIT']} " in text.splitlines()[1]
    assert winner["args"] == json.loads(launch.read_text())["args"]
    assert "ran on" in command("run", "launch.tuned.json", f"--target={target}")


def test_sampled_winner_must_suit_the_whole_launch(command, launch):
    arguments = json.loads(launch.read_text())["args"]
    arguments[0]["shape"], arguments[1]["shape"] = [40_000, 100], [40_000]
    edit(launch, grid=[40_000], args=arguments)
    text = command("tune", launch, "--target=riscv64-rvv")
    assert "wrong  BLOCK=16 " in text
    assert "BLOCK=128 " in text.splitlines()[1]


def test_flags_win_over_configs(command, launch):
    assert "1 configs, 1 measured" in command("tune", launch, "--target=host", "-DBLOCK=128", "--num-warps=1")


def test_grid_follows_the_constants(command, launch):
    edit(launch, grid=[4, "cdiv(n, BLOCK)"])
    assert "2 configs, 2 measured" in command("tune", launch, "--target=riscv64-rvv")


def test_waves_per_eu_has_its_usual_values(command, launch):
    text = command("tune", launch, "--target=gfx942", "--vary=BLOCK=128", "--vary=num_warps=2", "--vary=waves_per_eu")
    tried = {line.split("waves_per_eu=")[1] for line in text.splitlines() if "waves_per_eu=" in line}
    assert tried == {"0", "1", "2", "4"}


def test_oversized_tile_is_pruned_with_its_reason(command, launch):
    edit(launch, kernel="square", grid=[1], constants={"BLOCK": 16, "SPLIT": 1})
    text = command("tune", launch, "--target=gfx942", "--vary=BLOCK=16,512")
    assert "pruned  BLOCK=512: these tiles need 2097152 bytes of shared memory, of 65536" in text


def test_one_more_config_costs_one_more_entry(command, launch, tmp_path):
    def tune(splits):
        flags = "--vary=BLOCK=128", "--vary=num_warps=1", f"--vary=SPLIT={splits}", "--cache-dir=cache"
        text = command("tune", launch, "--target=host", *flags)
        return text, {entry: entry.read_bytes() for entry in (tmp_path / "cache").glob("llvmcache-*")}

    first_text, first = tune("1,2")
    # Times never repeat, unless they come from the cache.
    assert tune("1,2") == (first_text, first)
    _, more = tune("1,2,3")
    assert first.items() <= more.items()
    assert len(more) == len(first) + 1


def is_cache_hit(command, launch, *flags):
    return "\ncache " in command("compile", launch, "--cache-dir=cache", "--timing", "-o", "kernel.bin", *flags)


def test_each_option_is_part_of_the_key(command, launch):
    changes = [
        ["--target=gfx942", flag]
        for flag in (
            "--num-warps=2",
            "--num-warps=1",
            "--num-stages=1",
            "--waves-per-eu=2",
            "--matrix-instr-nonkdim=16",
            "--kpack=2",
            "--enable-fp-fusion=false",
            "--allow-flush-denorm=true",
            "--debug",
            "-DBLOCK=64",
        )
    ]
    changes += [["--target=gfx90a"], ["--target=riscv64-rvv"]]
    changes += [["--target=riscv64-rvv", flag] for flag in ("--cpu=sifive-x280", "--features=+zbb")]
    assert [flags for flags in changes if is_cache_hit(command, launch, *flags)] == []
    assert [flags for flags in changes if not is_cache_hit(command, launch, *flags)] == []


def test_damaged_entry_is_compiled_again(command, launch, tmp_path):
    is_cache_hit(command, launch, "--target=gfx942")
    binary = (tmp_path / "kernel.bin").read_bytes()
    (entry,) = (tmp_path / "cache").glob("llvmcache-*")
    entry.write_bytes(entry.read_bytes()[:-1] + b"?")
    assert not is_cache_hit(command, launch, "--target=gfx942")
    assert is_cache_hit(command, launch, "--target=gfx942")
    assert (tmp_path / "kernel.bin").read_bytes() == binary
