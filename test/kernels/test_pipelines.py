"""Each stage's MLIR passes can be printed, and replayed in tilewright-opt by their text or by their name."""

import re
import subprocess
from pathlib import Path

import pytest
from conftest import list_targets

KERNELS = Path(__file__).parents[1] / "Inputs/gpu_kernels.py"
EXAMPLE = Path(__file__).parents[2] / "examples/fused-matmul-softmax/launch.json"
GEMM = [KERNELS, "--kernel=gemm", "--signature=*fp16:16,*fp16:16,*fp16:16,i32:16"]
# The arguments that choose a kernel, and then its options.
CASES = {
    "gemm": ([*GEMM, "-DM=64", "-DN=64", "-DK=32"], ["num-warps=2", "num-stages=3"]),
    "attention": ([KERNELS, "--kernel=attention", "--signature=*fp16:16,*fp16:16,*fp16:16,i32:16"], []),
    "example": ([EXAMPLE], ["num-warps=4", "num-stages=3"]),
    "split": ([*GEMM, "-DM=256", "-DN=256", "-DK=32"], ["num-warps=1", "enable-fp-fusion=false"]),
}


def pytest_generate_tests(metafunc):
    """Unlike `target`, this includes the targets that cannot run here."""
    if "any_target" in metafunc.fixturenames:
        config = metafunc.config
        metafunc.parametrize("any_target", config.getoption("target") or list_targets(config.getoption("tool")))


def call(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done


def find_last_pass(pipeline):
    return re.findall(r"^ +([\w-]+)", pipeline, re.MULTILINE)[-1]


@pytest.mark.parametrize("case", CASES)
def test_a_stage_replays_from_its_dumps(tool, any_target, case, tmp_path):
    kernel, options = CASES[case]
    command = [tool, "compile", f"--target={any_target}", *kernel, *(f"--{option}" for option in options)]
    last = "ttir" if any_target == "interpreter" else "llir"
    remarks = call(*command, f"--emit={last}", f"--dump-dir={tmp_path}", "--remarks").stderr
    if case == "split" and list(tmp_path.glob("*.ttgir")):
        assert "computing them in parts" in remarks

    pipelines = sorted(tmp_path.glob("*.pipeline"))
    outputs = sorted(set(tmp_path.iterdir()) - set(pipelines))
    for pipeline, before, after in zip(pipelines, outputs[:-1], outputs[1:], strict=True):
        stage = pipeline.stem.rpartition("-")[2]
        text = pipeline.read_text()
        expected = after.read_text()
        if stage == "llir":
            # This stage goes on to translate what its passes give.
            printed = call(*command, "--emit=llir", f"--print-ir-after={find_last_pass(text)}").stderr
            expected = printed.rpartition("//----- //\n")[2]
        for flag in (f"--pass-pipeline={text}", f"--{any_target}-{stage}={' '.join(options)}"):
            assert call(f"{tool}-opt", before, flag).stdout.strip() == expected.strip(), flag
