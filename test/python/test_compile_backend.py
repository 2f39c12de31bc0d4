"""torch.compile(backend="tilewright"). A graph holds many cases, since compiling one takes a second or two."""

import os
import subprocess
import sys

import pytest
import tilewright
import torch
from torch import nn
from torch.nn import functional
from torch.nn.attention.flex_attention import flex_attention

pytestmark = pytest.mark.filterwarnings("error::tilewright.FallbackWarning")

TOLERANCES = {torch.float64: 1e-12, torch.float32: 1e-5, torch.float16: 2e-3, torch.bfloat16: 2e-2}
attend = functional.scaled_dot_product_attention


@pytest.fixture(autouse=True)
def fresh_start():
    tilewright.use("host")
    torch.manual_seed(0)
    torch.compiler.reset()


def compile_whole(function, **keywords):
    return torch.compile(function, backend="tilewright", fullgraph=True, **keywords)


def make(*shapes, dtype=torch.float32):
    return [torch.randn(shape).to(dtype) for shape in shapes]


def assert_agree(got, want):
    for index, (ours, eagers) in enumerate(zip(got, want, strict=True)):
        most = TOLERANCES.get(eagers.dtype, 0) * (eagers.abs().max().item() if eagers.numel() else 0)
        torch.testing.assert_close(ours, eagers, rtol=0, atol=most, msg=f"result {index}: {{}}".format)


def list_operators(function, *args):
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU], acc_events=True) as profile:
        function(*args)
    return [event.name for event in profile.events() if "::" in event.name]


def check(function, *args, compiled=None):
    """Returns the operators that ran. None of them may be PyTorch's."""
    compiled = compiled or compile_whole(function)
    got, want = compiled(*args), function(*args)
    assert_agree(got, want)
    assert [each.is_contiguous() for each in got] == [each.is_contiguous() for each in want]
    operators = list_operators(compiled, *args)
    assert {name.partition("::")[0] for name in operators} == {"tilewright"}, operators
    return operators


def test_matrix_products_with_any_strides():
    def products(x, weight, bias, stack, nan):
        return (
            functional.linear(x, weight, bias),
            functional.linear(x[:2], weight),
            functional.linear(x[:20], weight, bias),
            x[:1, :70] @ weight,
            x[::2, 1::3] @ weight[::5, 1::3].T,
            torch.addmm(x[:, :1], x, weight.T, beta=0.5, alpha=-2),
            torch.addmm(nan, x, weight.T, beta=0),
            torch.addmm(bias, x[:, :0], weight.T[:0]),
            stack.mT @ stack,
            torch.baddbmm(bias[:9], stack, stack[:1].mT.expand(3, -1, -1)),
        )

    assert len(check(products, *make((133, 300), (70, 300), (70,), (3, 9, 20)), torch.tensor(torch.nan))) == 10


def test_rarer_products():
    def products(matrix, vector, a, b):
        return (
            matrix @ vector,
            vector @ vector,
            torch.addmv(matrix[:, 0], matrix, vector),
            torch.addbmm(vector[:8], matrix.view(5, 8, 5), matrix.view(5, 5, 8), alpha=2),
            torch._int_mm(a, b.T),
        )

    check(products, *make((5, 40), (40,)), *torch.randint(-128, 128, (2, 17, 40), dtype=torch.int8))


def test_convolutions():
    def convolutions(x, last, weight, bias):
        return (
            functional.conv2d(x, weight, bias, padding=1),
            functional.conv2d(last, weight[:, :4], bias, stride=(2, 3), padding=(2, 0), dilation=(1, 2), groups=2),
            functional.conv2d(x.mT[:, :, 1::2], weight[:8, :1], groups=8),
            functional.conv1d(x[:, :, 0], weight[..., 0], bias, stride=2, padding=3, dilation=2),
            functional.conv3d(x.unflatten(1, (2, 4)), weight.unflatten(1, (2, 4))[:, :, :2], stride=(2, 1, 1)),
            functional.conv_transpose2d(x, weight[:8, :3], bias[:6], 2, 1, 1, groups=2, dilation=(1, 2)),
        )

    x, weight, bias = make((2, 8, 9, 11), (10, 8, 3, 3), (10,))
    assert len(check(convolutions, x, x.contiguous(memory_format=torch.channels_last), weight, bias)) == 6


def test_attention():
    def attentions(q, k, v, seen, bias):
        return (
            attend(q, k, v, is_causal=True, enable_gqa=True),
            attend(q, k, v, seen, scale=0.3, enable_gqa=True),
            attend(q[:, :2, :1], k, v, bias),
            attend(q[0, :2], k[0], v[0, ..., :5]),
        )

    q, k, v, bias = make((2, 70, 4, 24), (2, 2, 150, 24), (2, 2, 150, 24), (2, 1, 1, 150))
    seen = torch.rand(70, 150) < 0.5
    # One query sees no key, and another none of the first block of keys.
    seen[3], seen[4, :140] = False, False
    operators = check(attentions, q.transpose(1, 2), k, v, seen, bias)
    assert operators.count("tilewright::attention") == 3


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16, torch.float64], ids=str)
def test_other_types(dtype):
    def products(x, weight, bias):
        return (
            functional.linear(x, weight, bias),
            functional.linear(x[0, 0, :1], weight),
            functional.conv2d(x, weight[:, :4].reshape(-1, 2, 2, 1), padding=1),
            attend(x, x, x, bias[None]),
        )

    check(products, *make((1, 2, 20, 40), (20, 40), (20,), dtype=dtype))


def test_dynamic_shapes_compile_once():
    def products(x, weight, window):
        return (x @ weight).relu(), functional.conv2d(x, window, stride=2), attend(x, x, x, is_causal=True)

    compiled = compile_whole(products, dynamic=True)
    check(products, *make((2, 3, 20, 16), (16, 5), (4, 3, 3, 3)), compiled=compiled)
    with torch.compiler.set_stance("fail_on_recompile"):
        check(products, *make((4, 3, 31, 16), (16, 7), (6, 3, 3, 3)), compiled=compiled)


def test_gradients():
    def network(x, down, bias, up, weight):
        x = functional.conv2d(x, down, bias, stride=2, padding=(1, 0), groups=2)
        x = functional.conv_transpose2d(x, up, stride=(2, 1), output_padding=(1, 0))
        x = functional.linear(x, weight)
        return attend(x, x[:, :2], x[:, 2:], is_causal=True, enable_gqa=True)

    leaves = make((2, 4, 8, 10), (6, 2, 3, 3), (6,), (6, 4, 2, 2), (8, 5))
    leaves = [(each / 2).requires_grad_() for each in leaves]
    got, want = (torch.autograd.grad(each(*leaves).sin().sum(), leaves) for each in (compile_whole(network), network))
    assert_agree(got, want)


@torch.no_grad()
def test_pytorchs_fused_encoder_layer():
    plain = nn.TransformerEncoderLayer(16, 2, 24, batch_first=True).eval()
    other = nn.TransformerEncoderLayer(16, 2, 24, activation="gelu", batch_first=True, norm_first=True).eval()
    padding, future = torch.arange(6) >= torch.tensor([[6], [4]]), torch.ones(6, 6, dtype=torch.bool).triu(1)
    assert "aten::_transformer_encoder_layer_fwd" in list_operators(plain, *make((2, 6, 16)))
    check(lambda x: (plain(x, src_key_padding_mask=padding), other(x, future, padding)), *make((2, 6, 16)))


class Decoder(nn.Module):
    """Llama's architecture, with one layer."""

    def __init__(self):
        super().__init__()
        self.embedding = nn.Embedding(100, 48)
        self.norms = nn.ModuleList(nn.RMSNorm(48) for _ in range(3))
        shapes = dict(q=(48, 48), k=(48, 16), v=(48, 16), out=(48, 48), gate=(48, 80), up=(48, 80), down=(80, 48))
        for name, shape in shapes.items():
            self.add_module(name, nn.Linear(*shape, bias=False))

    def forward(self, tokens):
        angles = torch.arange(len(tokens))[:, None] * 0.1 ** (torch.arange(16) % 8 / 4)

        def rotate(x):
            return x * angles.cos() + torch.cat((-x[..., 8:], x[..., :8]), -1) * angles.sin()

        x = self.embedding(tokens)
        normed = self.norms[0](x)
        q, k, v = (each(normed).view(1, len(tokens), -1, 16).transpose(1, 2) for each in (self.q, self.k, self.v))
        x = x + self.out(attend(rotate(q), rotate(k), v, is_causal=True, enable_gqa=True)[0].transpose(0, 1).flatten(1))
        normed = self.norms[1](x)
        x = x + self.down(functional.silu(self.gate(normed)) * self.up(normed))
        return [functional.linear(self.norms[2](x), self.embedding.weight)]


@pytest.mark.parametrize("name, length", [("host", 1), ("riscv64-rvv", 9)])
@torch.no_grad()
def test_a_language_model_runs_wholly_through_tilewright(name, length):
    tilewright.use(name)
    operators = check(Decoder(), torch.randint(100, (length,)))
    assert sorted(operators) == ["tilewright::attention"] + ["tilewright::matmul"] * 8
    assert ("qemu" in tilewright.last_device().lower()) == (name != "host")


def test_a_compiled_function_follows_the_target():
    compiled, devices = compile_whole(lambda x: (x @ x).relu()), []
    for name in ("host", "interpreter", "host"):
        tilewright.use(name)
        assert compiled(torch.tensor([[1.0, 2], [-3, 4]])).tolist() == [[0, 10], [0, 10]]
        devices.append(tilewright.last_device())
    assert devices == ["this machine", "the interpreter", "this machine"]


def test_what_runs_in_pytorch_is_named_even_if_the_graph_is_cached():
    def function(x, whole):
        return torch.linalg.solve_triangular(x, x @ x, upper=True), whole @ whole

    args = (torch.eye(4) + 1, torch.arange(16).view(4, 4))
    hits = torch._dynamo.utils.counters["inductor"]["fxgraph_cache_hit"]
    for _ in range(2):
        torch.compiler.reset()
        torch._inductor.codecache.PyCodeCache.cache_clear()
        with pytest.warns(tilewright.FallbackWarning, match=r": aten.linalg_solve_triangular.default, aten.mm.out$"):
            assert_agree(compile_whole(function)(*args), function(*args))
    assert torch._dynamo.utils.counters["inductor"]["fxgraph_cache_hit"] > hits


@pytest.mark.parametrize(
    "name, function, options, message",
    [
        ("gfx942", torch.addcmul, {}, "is for CPUs, but the target is gfx942"),
        ("host", torch.addcmul, {"cpu_backend": "cpp"}, "cpu_backend cannot be changed"),
        ("host", lambda q, k, v: attend(q, k, v[:, :, :9]), {}, "has 16 keys, but 9 values"),
        ("host", flex_attention, {}, "has no flex_attention"),
    ],
)
def test_what_the_backend_cannot_do_is_refused(name, function, options, message):
    tilewright.use(name)
    with pytest.raises(torch._dynamo.exc.BackendCompilerFailed, match=message):
        compile_whole(function, options=options)(*make(*[(1, 1, 16, 16)] * 3))


UNPREPARED_PROGRAM = """
import os, torch

x = torch.randn(512, 512)
want = x @ x
x.exp()  # Starts all of OpenMP's threads.
threads = len(os.listdir("/proc/self/task"))
torch.testing.assert_close(torch.compile(torch.mm, backend="tilewright")(x, x), want, rtol=0, atol=1e-3)
print(len(os.listdir("/proc/self/task")) - threads, __import__("tilewright").last_device())
"""


def test_a_program_that_chooses_no_target_runs_on_pytorchs_threads():
    clean = {name: value for name, value in os.environ.items() if not name.startswith("TILEWRIGHT")}
    output = subprocess.check_output([sys.executable, "-c", UNPREPARED_PROGRAM], env=clean, text=True)
    # The one more thread is the watchdog that lets Ctrl-C end a launch.
    assert output == "1 this machine\n"
