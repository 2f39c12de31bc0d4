"""A suite for a machine with a GPU. It knows nothing of Tilewright; test_drop_in.py runs it under the command."""

import copy
import io
import multiprocessing
import os
import subprocess
import sys
import threading

import pytest
import torch
import triton
import triton.language as tl
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.checkpoint import checkpoint

CHIP = os.environ["EXPECTED_CHIP"]


@triton.jit
def scale(source, target, n, factor, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(target + at, tl.load(source + at, at < n) * factor, at < n)


@triton.jit
def double_each(table, BLOCK: tl.constexpr):
    row = tl.load(table + tl.program_id(0)).to(tl.pointer_type(tl.float32)) + tl.arange(0, BLOCK)
    tl.store(row, tl.load(row) * 2)


def scaled(x, factor):
    assert x.is_cuda
    x, y = x.contiguous(), torch.empty_like(x, memory_format=torch.contiguous_format)
    scale[(triton.cdiv(x.numel(), 64),)](x, y, x.numel(), factor, 64)
    return y


class Triple(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        return scaled(x, 3.0)

    @staticmethod
    def backward(context, gradient):
        return scaled(gradient, 3.0)


def test_tensors_keep_their_device():
    x = torch.arange(6.0, device="cuda")
    made = [x + 1, x[2:], x.new_zeros(2), torch.tensor([1], device=x.device), torch.ones(1).cuda(), copy.deepcopy(x)]
    assert all(each.is_cuda and each.device == torch.device("cuda", 0) for each in made)
    assert not x.cpu().is_cuda and not torch.ones(1).is_cuda
    assert "device='cuda:0'" in str(x) and "device='cuda:0'" in f"{x * 2}"
    with pytest.raises(TypeError, match="cpu"):
        x.numpy()
    with torch.device("cuda"):
        assert torch.nn.Linear(2, 2).weight.is_cuda
    torch.save(x, file := io.BytesIO())
    assert torch.load(io.BytesIO(file.getvalue())).is_cuda


def test_a_kernel_in_both_passes_of_a_model():
    model = torch.nn.Linear(8, 4).to("cuda")
    x = torch.randn(5, 8, device="cuda")
    Triple.apply(model(x)).sum().backward()
    torch.testing.assert_close(model.weight.grad, 3 * x.sum(0).expand(4, 8))
    assert model.weight.grad.is_cuda


@pytest.mark.parametrize("is_reentrant", [False, True])
def test_a_checkpoint_repeats_its_dropout(is_reentrant):
    x = torch.ones(64, device="cuda", requires_grad=True)
    y = checkpoint(lambda x: torch.nn.functional.dropout(Triple.apply(x).abs()), x, use_reentrant=is_reentrant)
    y.sum().backward()
    assert torch.equal(x.grad, y)


def test_autocast_multiplies_in_16_bits_and_sums_in_32():
    x = torch.ones(64, 64, device="cuda")
    with torch.autocast("cuda"):
        product = x @ x
        assert product.dtype == torch.float16 and product.sum() == 64**3 and product.softmax(0).dtype == torch.float32


def test_modules_that_would_use_a_vendors_library():
    x = torch.randn(2, 3, 4, device="cuda")
    packed = torch.nn.utils.rnn.pack_padded_sequence(x, [2, 2, 1])
    assert torch.nn.LSTM(4, 4).cuda()(packed)[0].data.is_cuda
    with sdpa_kernel(SDPBackend.EFFICIENT_ATTENTION):
        attended = torch.nn.functional.scaled_dot_product_attention(x, x, x, scale=1)
    torch.testing.assert_close(attended, (x @ x.mT).softmax(-1) @ x)


def test_the_peak_of_memory():
    torch.cuda.reset_peak_memory_stats()
    torch.zeros(1 << 20, device="cuda")
    assert torch.cuda.max_memory_allocated() >= torch.cuda.memory_allocated() + (4 << 20)
    assert torch.cuda.memory_stats()["allocated_bytes.all.peak"] == torch.cuda.max_memory_allocated()


def test_a_custom_operator_for_the_gpu_alone():
    @torch.library.custom_op("suite::halve", mutates_args=(), device_types="cuda")
    def halve(x: torch.Tensor) -> torch.Tensor:
        return scaled(x, 0.5)

    assert halve(torch.full((3,), 4.0, device="cuda")).tolist() == [2, 2, 2]


@pytest.mark.filterwarnings("ignore:Warning only once")
def test_a_kernel_replaces_one_of_pytorchs_on_the_gpu_alone():
    x = torch.ones(2, device="cuda")
    with torch.library._scoped_library("aten", "IMPL") as library:
        library.impl("special_zeta", lambda x, other: scaled(x, 9.0), "CUDA")
        assert torch.special.zeta(x, x).tolist() == torch.special.zeta(x, 2).tolist() == [9, 9]
        assert torch.special.zeta(x.cpu(), 2).isinf().all()


def test_operators_have_the_types_and_precision_of_a_gpu():
    x = torch.randn(4096, 8, device="cuda").half()
    weight, bias = (torch.ones(8, device="cuda").half().requires_grad_() for _ in range(2))
    torch.nn.functional.layer_norm(x, (8,), weight, bias).sum().backward()
    assert bias.grad.tolist() == [4096] * 8
    assert torch.histc(torch.tensor([0, 1, 1], device="cuda"), 2, 0, 1).tolist() == [1, 2]
    assert torch.tensor([True, False, True], device="cuda").median().item() is True
    small = torch.tensor([1.0, 2.0], device="cuda").to(torch.float8_e5m2)
    assert small.masked_fill(torch.tensor([True, False], device="cuda"), 4).float().tolist() == [4, 2]
    ones, scales = torch.ones(16, 16, device="cuda").to(torch.float8_e4m3fnuz), torch.arange(16.0, device="cuda")
    product = torch._scaled_mm(ones, ones.T, scales[:, None], scales[None, :], out_dtype=torch.float32)
    assert torch.equal(product, 16 * scales.outer(scales))


def test_random_numbers_repeat():
    torch.manual_seed(3)
    first, second = torch.rand(4, device="cuda"), torch.rand(4, device="cuda")
    own = torch.Generator("cuda").manual_seed(3)
    assert torch.equal(first, torch.rand(4, device="cuda", generator=own)) and not torch.equal(first, second)
    twin = copy.deepcopy(own)
    assert torch.equal(torch.poisson(50 * first, own), torch.poisson(50 * first, twin))


def test_streams_events_and_threads():
    results, stream = [], torch.cuda.Stream()
    with torch.cuda.stream(stream):
        assert torch.cuda.current_stream() == stream
        thread = threading.Thread(target=lambda: results.append(scaled(torch.ones(2, device="cuda"), 5.0)))
        thread.start()
        thread.join()
    stream.record_event().synchronize()
    assert results[0].tolist() == [5, 5]


def test_a_graph_works_only_when_it_is_replayed():
    x, total, graph = torch.ones(2, device="cuda"), torch.zeros(2, device="cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        assert torch.cuda.is_current_stream_capturing()
        y = scaled(x + 1, 2.0).unsqueeze_(0)
        total += y[0]
    assert not total.any()
    for value in (1, 4):
        x.fill_(value)
        graph.replay()
    assert y.tolist() == [[10, 10]] and total.tolist() == [14, 14]


def test_a_graph_keeps_addresses_and_scalars_and_leaves_other_work_alone():
    x, factor, other = torch.ones(2, device="cuda"), torch.tensor(2.0), torch.zeros(1, device="cuda")
    thread, graph = threading.Thread(target=other.add_, args=(7,)), torch.cuda.CUDAGraph()
    with torch.inference_mode(), torch.cuda.graph(graph):
        y = scaled(x, 3.0) * factor
        thread.start()
        thread.join()
    x.data, factor.data[...] = x + 1, 5
    graph.replay()
    assert y.tolist() == [6, 6] and other.item() == 7


def scale_in_place(x):
    x.copy_(scaled(x, 7.0))


def test_child_processes():
    program = "import torch; print(torch.cuda.get_device_properties(0).gcnArchName)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == CHIP
    child = multiprocessing.get_context("spawn").Process(target=scale_in_place, args=(x := torch.ones(1).cuda(),))
    child.start()
    child.join()
    assert child.exitcode == 0 and x.item() == 7


def test_stored_addresses_reach_only_live_memory():
    rows = [torch.ones(64, device="cuda") for _ in range(3)]
    double_each[(3,)](torch.tensor([row.data_ptr() for row in rows], device="cuda"), 64)
    assert all((row == 2).all() for row in rows)
    large = torch.ones(1 << 24, device="cuda")
    table = torch.tensor([large.data_ptr() + 4096], device="cuda")
    del large
    with pytest.raises(RuntimeError, match="bounds|outside"):
        double_each[(1,)](table, 64)


def test_a_librarys_own_tensor_class():
    class Wrapper:
        def __init__(self, tensor):
            self.dtype, self.data_ptr = tensor.dtype, tensor.data_ptr

    x = torch.ones(70, device="cuda")
    scale[(1,)](Wrapper(x[6:]), x[6:], 64, 2.0, 64)
    assert x.tolist() == [1] * 6 + [2] * 64


def test_an_overrun_is_an_error_and_changes_nothing():
    x, y = torch.ones(64, device="cuda"), torch.zeros(40, device="cuda")
    with pytest.raises(RuntimeError, match="target"):
        scale[(1,)](x, y, 64, 2.0, 64)
    assert not y.any()


def test_what_is_not_provided_says_so():
    with pytest.raises(NotImplementedError, match="does not provide"):
        torch.cuda.current_blas_handle()
    with pytest.raises(RuntimeError, match="one GPU"):
        torch.ones(1, device="cuda:1")
