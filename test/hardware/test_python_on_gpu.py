"""The Python package on a real GPU. Run it with the wheel installed, and TILEWRIGHT_TARGET set to that GPU's target."""

import json
import os
import subprocess
import sys
import threading

import pytest
import tilewright
import torch
import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor


@triton.jit
def add_one(x, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.device_assert(n > 0, "n must be positive")
    tl.store(x + at, tl.load(x + at, mask=at < n) + 1, mask=at < n)


@triton.jit
def copy(source, target, BLOCK: tl.constexpr):
    at = tl.arange(0, BLOCK)
    tl.store(target + at, tl.load(source + at))


@triton.jit
def copy_block(source, targets):
    targets[0].store([0, 0], source.load([0, 0]) * targets[1])


@triton.jit
def double_each(table, BLOCK: tl.constexpr):
    x = tl.load(table + tl.program_id(0)).to(tl.pointer_type(tl.float32)) + tl.arange(0, BLOCK)
    tl.store(x, tl.load(x) * 2)


@triton.jit
def say(x):
    tl.device_print("first", tl.load(x))


def run_python(tmp_path, text, **variables):
    script = tmp_path / "script.py"
    script.write_text(f"import sys; sys.path.append({os.path.dirname(__file__)!r})\n{text}")
    return subprocess.run([sys.executable, script], capture_output=True, text=True, env=os.environ | variables)


def test_a_launch_uses_our_code_and_copies_nothing():
    x = torch.zeros(1000, device="cuda")
    kernel = add_one[(4,)](x, 1000, 256)
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        add_one[(4,)](x, 1000, 256)
        torch.cuda.synchronize()
    names = [event.key for event in profile.key_averages()]
    assert "add_one" in names and not any("Memcpy" in name for name in names)
    assert (x == 2).all() and kernel.n_regs > 0 and kernel.metadata.signature.startswith("*fp32")
    assert kernel.metadata.target == triton.runtime.driver.active.get_current_target()
    assert "this machine's" in tilewright.last_device()


def test_a_launch_follows_the_work_on_the_current_stream():
    x = torch.zeros(256, device="cuda")
    add_one[(1,)](x, 256, 256)
    torch.cuda.synchronize()
    with torch.cuda.stream(stream := torch.cuda.Stream()):
        torch.cuda._sleep(200_000_000)
        x.fill_(10)
        add_one[(1,)](x, 256, 256)
    stream.synchronize()
    assert (x == 11).all()


@pytest.mark.parametrize("debug", [False, True])
def test_a_graph_replays_its_launches(debug):
    x, graph = torch.zeros(256, device="cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        add_one[(2,)](x, 256, 128, debug=debug)
    for _ in range(3):
        graph.replay()
    assert (x == 3).all()


def test_each_device_and_thread_launches_in_its_own_context():
    rows = [torch.zeros(256, device=f"cuda:{index}") for index in range(torch.cuda.device_count())]

    def launch(row):
        with torch.cuda.device(row.device):
            add_one[(1,)](row, 256, 256)

    for row in rows:
        thread = threading.Thread(target=launch, args=(row,))
        thread.start()
        thread.join()
        launch(row)
    assert all((row == 2).all() for row in rows)


def test_stored_addresses_descriptors_and_tuples():
    rows = [torch.ones(64, device="cuda") for _ in range(3)]
    double_each[(3,)](torch.tensor([row.data_ptr() for row in rows], device="cuda"), 64)
    assert all((row == 2).all() for row in rows)
    x, y = torch.randn(16, 16, device="cuda"), torch.zeros(16, 16, device="cuda")
    copy_block[(1,)](TensorDescriptor.from_tensor(x, [16, 16]), (TensorDescriptor.from_tensor(y, [16, 16]), 2.0))
    assert torch.equal(y, 2 * x)


def test_cpu_tensors_run_on_copies_until_the_program_uses_the_gpu(tmp_path):
    program = (
        "import torch; from test_python_on_gpu import copy\n"
        "copy[(1,)](x := torch.arange(64.0), y := torch.zeros(64), 64); assert torch.equal(x, y)"
    )
    assert run_python(tmp_path, program).returncode == 0
    x, on_gpu = torch.arange(64.0), torch.zeros(64, device="cuda")
    copy[(1,)](on_gpu, on_gpu, 64)
    for target in (on_gpu, x):
        with pytest.raises(ValueError, match="argument 1 .* CPU memory"):
            copy[(1,)](x, target, 64)
    copy[(1,)](pinned := x.pin_memory(), on_gpu, 64)
    assert torch.equal(on_gpu.cpu(), pinned)


def test_prints_and_assertions_have_their_text(tmp_path, capsys):
    say[(1,)](torch.full((1,), 7, device="cuda"))
    assert "first: 7" in capsys.readouterr().out
    program = (
        "import torch; from test_python_on_gpu import add_one\n"
        "add_one[(1,)](torch.zeros(4, device='cuda'), 0, 4, debug=True); torch.cuda.synchronize()"
    )
    for checked in "01":
        done = run_python(tmp_path, program, TILEWRIGHT_CHECKED=checked)
        assert done.returncode != 0 and "n must be positive" in done.stdout + done.stderr


def test_a_saved_launch_has_the_gpus_data(tmp_path):
    with tilewright.save_launches(tmp_path, source="python"):
        add_one[(1,)](torch.arange(256.0, device="cuda")[4:], 252, 256)
    launch = tmp_path / "add_one-0/launch.json"
    target = f"--target={os.environ['TILEWRIGHT_TARGET']}"
    command = ["tilewright", "compare", launch, target, "--upstream", "--format=json"]
    report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    assert [column["verdict"] for column in report["columns"]] == ["right", "right"]


@pytest.mark.parametrize("mode", [None, "reduce-overhead"])
def test_torch_compile_trains_with_our_kernels(tmp_path, mode):
    program = f"""
import torch
model = torch.nn.Sequential(torch.nn.Embedding(50, 64), torch.nn.LayerNorm(64), torch.nn.GELU()).cuda()
tokens = torch.randint(50, (8, 16), device="cuda")
def train(step):
    model.zero_grad()
    step(tokens).square().sum().backward()
    return model[0].weight.grad.clone()
expected, compiled = train(model), torch.compile(model, mode={mode!r})
for _ in range(4):
    torch.testing.assert_close(train(compiled), expected, rtol=1e-3, atol=1e-3)
"""
    caches = {"TRITON_CACHE_DIR": str(tmp_path / "triton"), "TORCHINDUCTOR_CACHE_DIR": str(tmp_path / "inductor")}
    for _ in ("cold", "cached"):
        done = run_python(tmp_path, program, **caches)
        assert done.returncode == 0, done.stderr
    assert list(tmp_path.rglob("triton_*.binary")) and not list(tmp_path.rglob("*.cubin"))
