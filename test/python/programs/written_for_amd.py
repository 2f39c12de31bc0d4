"""What a suite for an AMD GPU asks of its machine. test_drop_in.py runs it under the command."""

import io
import json
import re
import subprocess

import amdsmi
import pytest
import torch
import triton
import triton.language as tl
import triton.profiler as proton
from written_for_gpu import CHIP, scale, scaled


@triton.jit
def repeat(x, TRIPS: tl.constexpr):
    value = tl.load(x)
    for _ in range(TRIPS):
        value = tl.sqrt(value + 1)
    tl.store(x + 1, value)


@triton.jit
def count_and_repeat(counts, x, TRIPS: tl.constexpr):
    tl.atomic_add(counts + tl.program_id(0), 1)
    repeat(x, TRIPS)


def test_every_source_names_the_same_chip():
    target, gpu = triton.runtime.driver.active.get_current_target(), torch.cuda.get_device_properties(0)
    assert (target.backend, target.arch, target.warp_size) == ("hip", gpu.gcnArchName, gpu.warp_size)
    assert sum(backend.driver.is_active() for backend in triton.backends.backends.values()) == 1
    listing = subprocess.check_output("rocminfo", text=True)
    assert re.search(r"gfx\w+", listing)[0] == CHIP == target.arch
    assert int(re.search(r"Compute Unit:\s*(\d+)", listing)[1]) == gpu.multi_processor_count
    assert CHIP in subprocess.check_output("rocm-smi", text=True)
    assert subprocess.check_output(["hipconfig", "--version"], text=True) == torch.version.hip
    (handle,) = amdsmi.amdsmi_get_processor_handles()
    assert amdsmi.amdsmi_get_gpu_asic_info(handle)["target_graphics_version"] == CHIP
    with pytest.raises(amdsmi.AmdSmiException, match="amdsmi_get_power_info"):
        amdsmi.amdsmi_get_power_info(handle)


def test_a_kernel_tells_its_resources_for_any_chip():
    x = torch.ones(64, device="cuda")
    kernel = scale[(1,)](x, x, 64, 2.0, 64)
    assert kernel.n_regs > 0 and kernel.n_spills == 0 and CHIP in kernel.asm["amdgcn"]
    assert "gfx90a" in scale.warmup(x, x, 64, 2.0, 64, grid=(1,), arch="gfx90a").asm["amdgcn"]
    with pytest.raises(ValueError, match="num_ctas"):
        scale[(1,)](x, x, 64, 2.0, 64, num_ctas=2)


def test_a_cpu_tensor_is_refused():
    with pytest.raises(ValueError, match="argument 2 .* CPU tensor"):
        scale[(1,)](torch.ones(64, device="cuda"), torch.ones(64), 64, 2.0, 64)


def test_the_autotuner_ranks_by_the_model_and_writes_nothing(caplog):
    tuned = triton.autotune([triton.Config({"TRIPS": trips}) for trips in (90, 2, 40)], key=[])(count_and_repeat)
    counts = torch.zeros(9, dtype=torch.int32, device="cuda")
    tuned[(9,)](counts, torch.ones(2, device="cuda"))
    assert tuned.best_config.kwargs["TRIPS"] == 2 and counts.tolist() == [1] * 9
    assert "modelled" in caplog.text


def test_a_benchmark_samples_a_large_launch_and_hides_nothing():
    x, results = torch.ones(1 << 24, device="cuda"), []
    large = triton.testing.do_bench(lambda: results.append(scaled(x, 2.0)))
    small = triton.testing.do_bench(lambda: results.append(scaled(x[:64], 2.0)))
    assert large > small > 0 and results[1].sum() == 128
    results[0][0] = 2
    scale[(1,)](x, results[0], 64, 2.0, 64)
    for use in (torch.sum, str, lambda y: torch.save(y, io.BytesIO())):
        with pytest.raises(RuntimeError, match="only a sample"):
            use(results[0])
    assert x.sum() == len(x) and results[0].zero_().sum() == 0


def test_repeating_a_sampled_launch_completes_it():
    x = torch.ones(2, device="cuda")
    triton.testing.do_bench(launch := lambda: repeat[(20,)](x, 20_000))
    with pytest.raises(RuntimeError, match="only a sample"):
        x.tolist()
    launch()
    assert x[1].item() == pytest.approx((1 + 5**0.5) / 2)


@triton.jit(debug=True)
def insist(x):
    tl.device_assert(tl.load(x) > 0, "it must be positive")


def test_a_failed_assertion_says_so():
    insist[(1,)](torch.ones(1, device="cuda"))
    with pytest.raises(RuntimeError, match="assertion"):
        insist[(1,)](torch.zeros(1, device="cuda"))


def test_proton_lists_the_kernels_of_an_active_session(tmp_path):
    x = torch.ones(64, device="cuda")
    session = proton.start(str(tmp_path / "profile"), hook="triton")
    with proton.scope("twice"):
        y = scaled(scaled(x, 2.0), 2.0)
    proton.deactivate(session)
    scaled(x, 2.0)
    proton.finalize()
    (kernel,) = json.loads((tmp_path / "profile.hatchet").read_text())[0]["children"]
    assert (kernel["frame"]["name"], kernel["metrics"]["count"]) == ("scale", 2)
    assert kernel["metrics"]["time (ns)"] > 0 and y.sum() == 256


def test_tritons_binding_to_hipblas():
    a, b, c, d = (torch.randn(4, 4, device="cuda") for _ in range(4))
    library = triton._C.libtriton.amd.hipblas.HipblasLt(torch.empty(1, device="cuda"))
    library.gemm(a, b, c, d, 2.0, 3.0)
    torch.testing.assert_close(d, 2 * a @ b.T + 3 * c)
    library.matmul(a, b, d)
    torch.testing.assert_close(d, a @ b.T)
