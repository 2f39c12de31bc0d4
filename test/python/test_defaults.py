"""With default settings a launch loses no data, does not hang, and fits in with the rest of Triton."""

import os
import pickle
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest
import tilewright
import torch
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.tools.tensor_descriptor import TensorDescriptor


@triton.jit
def add(source, to, amount=1, BLOCK: tl.constexpr = 16):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(to + at, tl.load(source + at) + amount)


def test_threads_keep_each_others_writes(target):
    rows = np.zeros((2, 4096), np.float32)

    def work(row):
        for _ in range(10):
            add[(16,)](row, row, BLOCK=256)

    workers = [threading.Thread(target=work, args=(row,)) for row in rows]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    assert (rows == 10).all()


@pytest.mark.filterwarnings("ignore:The given NumPy array is not writable")
def test_read_only_memory_is_read_but_not_written(target, tmp_path):
    (tmp_path / "data").write_bytes(bytes(64))
    mapped, out = np.memmap(tmp_path / "data", np.float32, mode="r"), np.zeros(16, np.float32)
    locked = out.view()
    locked.flags.writeable = False
    for array in (mapped, torch.from_numpy(mapped), np.frombuffer(bytes(64), np.float32), locked):
        add[(1,)](array, out)
        assert (out == 1).all()
        with pytest.raises(tilewright.LaunchError, match="'to', which is read-only"):
            add[(1,)](out, array)
        assert (out == 1).all()
        out.fill(0)


@triton.jit
def fill_by_table(table):
    tl.store(tl.load(table).to(tl.pointer_type(tl.float32)), 5)


@pytest.mark.parametrize("checked", [False, True])
def test_a_table_of_pointers_reaches_live_tensors(target, checked):
    tilewright.use(target, checked=checked)
    row = torch.zeros(2)
    fill_by_table[(1,)](torch.tensor([row[1:].data_ptr()]))
    assert row.tolist() == [0, 5]


@triton.jit
def churn(x, trips):
    state = tl.load(x)
    for _ in range(trips):
        state = state * state + 12345
    tl.store(x, state)


@pytest.fixture
def alarms():
    """Sends a signal every 0.1 s to the handler that it is given."""
    before = signal.getsignal(signal.SIGALRM)

    def start(handler):
        signal.signal(signal.SIGALRM, handler)
        signal.setitimer(signal.ITIMER_REAL, 0.1, 0.1)

    yield start
    signal.setitimer(signal.ITIMER_REAL, 0)
    signal.signal(signal.SIGALRM, before)


def test_a_launch_ends_when_a_signal_handler_raises_and_no_sooner(target, alarms):
    x = np.zeros(16, np.int32)
    churn.warmup(x, 1 << 60, grid=(1,))
    calls = []

    def interrupt_the_third_time(number, frame):
        calls.append(number)
        if len(calls) == 3:
            raise KeyboardInterrupt

    alarms(interrupt_the_third_time)
    with pytest.raises(KeyboardInterrupt):
        churn[(4,)](x, 1 << 60)
    add[(1,)](x, x)
    assert (x == 1).all()


@triton.jit
def count_bins(x, out, BINS: tl.constexpr):
    tl.store(out + tl.arange(0, BINS), tl.histogram(tl.load(x + tl.arange(0, 256)), BINS))


def test_the_autotuner_skips_what_does_not_fit():
    tilewright.use("gfx942")
    x, out = torch.zeros(256, dtype=torch.int32), torch.zeros(32768, dtype=torch.int32)
    configs = [triton.Config({"BINS": 32768}), triton.Config({"BINS": 64}, num_warps=64), triton.Config({"BINS": 64})]
    tuned = triton.autotune(configs, key=[])(count_bins)
    tuned[(1,)](x, out)
    assert tuned.best_config is configs[-1] and out[0] == 256

    with pytest.raises(tilewright.CompileError, match="shared memory") as raised:
        count_bins[(1,)](x, out, 32768)
    assert pickle.loads(pickle.dumps(raised.value)).limit == 65536


def test_the_autotuner_restores_and_resets_arrays(host):
    configs = [triton.Config({"BLOCK": 16}, num_warps=warps) for warps in (1, 2)]
    x = np.full(16, 3, np.float32)
    triton.autotune(configs, key=[], restore_value=["to"])(add)[(1,)](x, x)
    assert (x == 4).all()
    triton.autotune(configs, key=[], reset_to_zero=["to"])(add)[(1,)](x, to=x)
    assert (x == 1).all()


def test_only_a_small_storage_has_a_pointer_range():
    tilewright.use("gfx942")
    small, large = torch.zeros(16), torch.empty(1 << 29)[:16]
    kernel = add.warmup(small, small.numpy(), grid=(1,))
    assert kernel.asm["ttir"].count("tt.pointer_range = 32") == 2 and "buffer_store" in kernel.asm["asm"]
    assert "tt.pointer_range" not in add.warmup(large, np.empty(1 << 29, np.float32)[:16], grid=(1,)).asm["ttir"]
    with pytest.raises(tilewright.LaunchError, match="not under 2 GiB"):
        kernel[(1, 1, 1)](large, small, 1, 16)


@triton.jit
def store_number(out, features: tl.int32):
    tl.store(out, features)


def test_keywords(host):
    out = np.zeros(1, np.int32)
    store_number[(1,)](out, features=7, ptx_version=80, enable_reflect_ftz=False, grf_mode="large", num_stages=99)
    assert out == 7
    with pytest.raises(KeyError, match="num_wraps"):
        store_number[(1,)](out, 7, num_wraps=2)
    with pytest.raises(OverflowError, match="'features' is 3000000000"):
        store_number[(1,)](out, 3_000_000_000)


@triton.jit
def größe(out):
    tl.store(out, 7)


def test_a_name_need_not_be_ascii(target, tmp_path):
    out = np.zeros(2, np.int32)
    with tilewright.save_launches(tmp_path):
        größe[(1,)](out[1:])
    assert out[1] == 7
    subprocess.run(["tilewright", "run", tmp_path / "größe-0/launch.json", f"--target={target}"], check=True)


@triton.jit
def ask_target(out):
    tl.store(out, 2 * tl.target_info.is_hip_cdna3() + tl.target_info.is_hip())


def test_programs_and_kernels_learn_their_target():
    for name, answer, device in (("gfx942", 3, "gfx942"), ("gfx1100", 1, "gfx1100"), ("host", 0, "this machine")):
        tilewright.use(name)
        out = np.full(1, -1, np.int32)
        ask_target[(1,)](out)
        assert out == answer and device in tilewright.last_device()
    tilewright.use("sm_90")
    assert triton.runtime.driver.active.get_current_target() == GPUTarget("cuda", 90, 32)
    assert type(triton.compiler.make_backend(GPUTarget("cuda", 90, 32))).__name__ == "CUDABackend"


@triton.jit
def count_trips(out, first, last):
    trips = 0
    for _ in tl.range(first, last, loop_unroll_factor=4):
        trips += 1
    tl.store(out, trips)


def test_an_unrolled_loop_makes_the_trips_of_its_range(target):
    out = np.zeros(1, np.int32)
    for first, last in ((7, 2), (2, 9), (0, -3)):
        count_trips[(1,)](out, first, last)
        assert out == len(range(first, last))


@triton.jit
def pick(first, second, row):
    if row % 2 == 0:
        return first
    return second


@triton.jit
def copy_rows(first, second, out, rows):
    if rows == 0:
        return
    for row in range(rows):
        out.store([row, 0], pick(first, second, row).load([row, 0]))


def test_descriptors_keep_their_padding_through_calls_and_loops(host):
    x, out = torch.ones(3, 4), torch.empty(3, 8)
    first, second = (TensorDescriptor.from_tensor(x, [1, 8], padding) for padding in ("zero", "nan"))
    kernel = copy_rows[(1,)](first, second, TensorDescriptor.from_tensor(out, [1, 8]), 3)
    assert (out[:, :4] == 1).all() and not out[::2, 4:].any() and out[1, 4:].isnan().all()
    with pytest.raises(ValueError, match="other padding"):
        kernel[(1, 1, 1)](first, first, first, 3)


def test_a_descriptor_rounds_to_tf32(target):
    x, out = torch.tensor([[1 + 2**-11, 1 + 3 * 2**-11, -1 - 3 * 2**-12, torch.inf]]), torch.empty(1, 4)
    rounding = TensorDescriptor.from_tensor(x, [1, 4])
    rounding.round_f32_to_tf32 = True
    copy_rows[(1,)](rounding, rounding, TensorDescriptor.from_tensor(out, [1, 4]), 1)
    assert out.tolist() == [[1, 1 + 2**-9, -1 - 2**-10, torch.inf]]


BESIDE_A_GPU = """
import numpy, triton, triton.language as tl

@triton.jit
def fill(x):
    tl.store(x, 5)

triton.backends.backends["amd"].driver.is_active = staticmethod(lambda: True)
x = numpy.zeros(1, numpy.int32)
print(fill[(1,)](x).metadata.enable_fp_fusion, x)
"""


@pytest.mark.parametrize("fuses", [False, True])
def test_the_environment_wins_beside_a_gpu(tmp_path, fuses):
    (tmp_path / "program.py").write_text(BESIDE_A_GPU)
    variables = os.environ | {"TILEWRIGHT_TARGET": "host", "TRITON_DEFAULT_FP_FUSION": str(int(fuses))}
    printed = subprocess.check_output([sys.executable, tmp_path / "program.py"], env=variables, text=True)
    assert printed == f"{fuses} [5]\n"
