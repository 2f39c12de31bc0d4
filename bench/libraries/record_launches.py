"""Usage: record_launches.py FOLDER

Runs the host code of flash-linear-attention and liger-kernel on CPU tensors, and saves each kernel launch instead of
making it: FOLDER/CASE/launch.json, and beside it upstream.json for the IR that upstream Triton's frontend builds.
Needs both packages, torch, transformers, einops and triton 3.6.
"""

import collections
import contextlib
import importlib
import inspect
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
import triton.language as tl
from triton._C.libtriton import ir
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource, CompilationError, make_backend
from triton.runtime import Autotuner, JITFunction

Json = dict[str, Any]

FOLDER = Path(sys.argv[1])
SPECIALIZATIONS_PER_KERNEL = 2
# Larger values make the recurrences diverge, and then rounding decides their results.
DATA_SCALE = 0.05
TYPES = {
    **{torch.float16: "fp16", torch.bfloat16: "bf16", torch.float32: "fp32", torch.float64: "fp64"},
    **{torch.bool: "i1", torch.uint8: "u8", torch.int8: "i8", torch.int32: "i32", torch.int64: "i64"},
}
recorded: dict[str, list[str]] = collections.defaultdict(list)


def describe_constant(value: Any) -> Any:
    value = getattr(value, "value", value)
    if isinstance(value, tl.dtype):
        return {"dtype": value.name}
    return [describe_constant(item) for item in value] if isinstance(value, tuple | list) else value


def describe_promises(parameter: Any, value: Any) -> Json:
    """What Triton would specialize the kernel on."""
    if isinstance(value, torch.Tensor):
        return {"pointer_range": 32} | ({"divisibility": 16} if value.data_ptr() % 16 == 0 else {})
    is_multiple = type(value) is int and value % 16 == 0 and not parameter.do_not_specialize
    return {"divisibility": 16} if is_multiple else {}


def describe_argument(name: str, value: Any, arrays: dict[str, Any]) -> Json:
    if not isinstance(value, torch.Tensor):
        return {"name": name, "type": {bool: "i1", int: "i32", float: "fp32"}[type(value)], "value": value}
    size = max(1, value.untyped_storage().nbytes() // value.element_size() - value.storage_offset())
    described: Json = {"name": name, "type": "*" + TYPES[value.dtype]}
    if value.numel() == 0:
        return described | {"shape": [size], "fill": 0}
    if value.is_floating_point():
        data = (torch.randn(size) * DATA_SCALE).to(value.dtype)
        arrays[name] = (data.view(torch.uint16) if value.dtype == torch.bfloat16 else data).numpy()
    else:
        arrays[name] = value.as_strided((size,), (1,)).numpy()
    return described | {"data": f"{name}.npy"}


def build_with_upstream(kernel: JITFunction, signature: dict[str, str], constants: Json) -> str:
    target = GPUTarget("hip", "gfx942", 64)
    backend = make_backend(target)
    options = backend.parse_options({"sanitize_overflow": False})
    context = ir.context()
    ir.load_dialects(context)
    backend.load_dialects(context)
    helpers = backend.get_codegen_implementation(options), backend.get_module_map()
    return str(ASTSource(kernel, signature, constants).make_ir(target, options, *helpers, context))


def is_constant(parameter: Any, value: Any) -> bool:
    is_one = type(value) is int and value == 1 and not parameter.do_not_specialize
    return parameter.is_constexpr or is_one or value is None or isinstance(value, str | tuple | tl.dtype)


def record(kernel: JITFunction, *args: Any, grid: Any, warmup: bool, **keywords: Any) -> None:
    bound = kernel.signature.bind(*args, **{key: keywords[key] for key in keywords if key in kernel.arg_names})
    bound.apply_defaults()
    values = bound.arguments
    arrays: dict[str, Any] = {}
    constants = {p.name: values[p.name] for p in kernel.params if is_constant(p, values[p.name])}
    arguments = [
        describe_argument(p.name, values[p.name], arrays) | describe_promises(p, values[p.name])
        for p in kernel.params
        if p.name not in constants
    ]
    signature = dict.fromkeys(values, "constexpr") | {argument["name"]: argument["type"] for argument in arguments}

    name = f"{kernel.fn.__module__}.{kernel.fn.__name__}"
    if repr((constants, signature)) in recorded[name] or len(recorded[name]) == SPECIALIZATIONS_PER_KERNEL:
        return
    recorded[name].append(repr((constants, signature)))
    case = FOLDER / f"{name}-{len(recorded[name])}"
    case.mkdir(parents=True)
    for parameter, array in arrays.items():
        np.save(case / f"{parameter}.npy", array)
    launch = {
        "source": inspect.getsourcefile(kernel.fn),
        "kernel": kernel.fn.__name__,
        "grid": [min(int(size), 2) for size in (grid(values) if callable(grid) else grid)],
        "options": {key: keywords[key] for key in ("num_warps", "num_stages") if key in keywords},
        "constants": {key: describe_constant(value) for key, value in constants.items()},
        "args": arguments,
    }
    (case / "launch.json").write_text(json.dumps(launch))
    with contextlib.suppress(CompilationError):
        (case / "upstream.ttir").write_text(build_with_upstream(kernel, signature, constants))
        (case / "upstream.json").write_text(json.dumps(launch | {"source": "upstream.ttir"}))


def use_first_config(tuner: Autotuner, *args: Any, **keywords: Any) -> None:
    tuner.fn.run(*args, **(tuner.configs[0].all_kwargs() | keywords))


def floats(*shape: int, dtype: torch.dtype = torch.bfloat16) -> torch.Tensor:
    return torch.randn(*shape).to(dtype).requires_grad_()


def run_both_ways(function: Callable[..., Any], *args: Any, **keywords: Any) -> None:
    """Some calls do not suit the guessed arguments, or insist on a GPU. The launches before that still count."""
    try:
        result = function(*args, **keywords)
        while isinstance(result, tuple | list):
            result = result[0]
        result.backward(torch.ones_like(result))
    except Exception as error:
        print(f"stopped early: {error!r:.100}")


def run_layer(layer: Any, length: int, is_training: bool) -> Any:
    sizes = {"hidden_size": 128, "d_model": 128, "num_heads": 2, "head_dim": 64, "layer_idx": 0, "num_hidden_layers": 2}
    wanted = {key: size for key, size in sizes.items() if key in inspect.signature(layer).parameters}
    return layer(**wanted).to(torch.bfloat16).train(is_training)(floats(1, length, 128))


def run_flash_linear_attention() -> None:
    importlib.import_module("fla.ops.utils.cache").CachedAutotuner.run = use_first_config
    layers, ops = importlib.import_module("fla.layers"), importlib.import_module("fla.ops")
    for name in layers.__all__:
        run_both_ways(run_layer, getattr(layers, name), 128, is_training=True)
        run_both_ways(run_layer, getattr(layers, name), 32, is_training=False)
    for name in ops.__all__:
        parameters = inspect.signature(getattr(ops, name)).parameters.values()
        required = [p.name for p in parameters if p.default is p.empty and p.kind == p.POSITIONAL_OR_KEYWORD]
        per_head = {"beta"} if "simple" not in name and ("gla" in name or "kda" in name) else {"beta", "g"}
        for extra in ({}, {"cu_seqlens": torch.tensor([0, 40, 128])}):
            inputs = {key: floats(1, 128, 2) if key in per_head else floats(1, 128, 2, 64) for key in required}
            run_both_ways(getattr(ops, name), **inputs, **extra)


def run_liger(dtype: torch.dtype) -> None:
    utilities: Any = importlib.import_module("liger_kernel.ops.utils")
    utilities.device_context = contextlib.nullcontext
    rows, weight, heads, labels = (8, 100), (100,), (1, 2, 64, 32), torch.arange(8)
    # A tuple stands for a tensor of that shape.
    calls: dict[str, list[Any]] = {
        "rms_norm.LigerRMSNormFunction": [rows, weight, 1e-6],
        "fused_add_rms_norm.LigerFusedAddRMSNormFunction": [rows, rows, weight, 1e-6],
        "layer_norm.LigerLayerNormFunction": [rows, weight, weight, 1e-6],
        "group_norm.LigerGroupNormFunction": [(2, 8, 50), (8,), (8,), 8, 2, 1e-6],
        "poly_norm.LigerPolyNormFunction": [rows, (3,), (1,)],
        "dyt.LigerDyTFunction": [rows, (1,), weight, weight],
        "swiglu.LigerSiLUMulFunction": [rows, rows],
        "geglu.LigerGELUMulFunction": [rows, rows],
        "relu_squared.LigerReLUSquaredFunction": [rows],
        "softmax.LigerSoftmaxFunction": [rows],
        "sparsemax.LigerSparsemaxFunction": [rows, -1],
        "cross_entropy.LigerCrossEntropyFunction": [rows, labels, None, -100, 1e-4, 0.1, "mean", 30.0],
        "kl_div.LigerKLDivLossFunction": [rows, rows],
        "jsd.LigerJSDFunction": [rows, rows],
        "tvd.LigerTVDLossFunction": [rows, rows],
        "rope.LigerRopeFunction": [heads, heads, (1, 64, 32), (1, 64, 32)],
        "qwen2vl_mrope.LigerQwen2VLMRopeFunction": [heads, heads, (3, 1, 64, 32), (3, 1, 64, 32), [4, 6, 6]],
        "fused_neighborhood_attention.LigerFusedNeighborhoodAttentionFunction": [heads, heads, heads],
        "multi_token_attention.LigerMultiTokenAttentionFunction": [(1, 2, 16, 16), (2, 2, 3, 3), None, 1, 1],
        "experimental.embedding.LigerEmbeddingFunction": [(64, 32), labels],
    }
    for path, arguments in calls.items():
        module, _, name = f"liger_kernel.ops.{path}".rpartition(".")
        values = [floats(*value, dtype=dtype) if isinstance(value, tuple) else value for value in arguments]
        run_both_ways(getattr(importlib.import_module(module), name).apply, *values)


def main() -> None:
    torch.manual_seed(0)
    JITFunction.run = record
    Autotuner.run = use_first_config
    # No kernel runs, so what it would have written must not be garbage.
    torch.empty, torch.empty_like, torch.Tensor.new_empty = torch.zeros, torch.zeros_like, torch.Tensor.new_zeros
    torch.compile = lambda function=None, **options: function or (lambda function: function)
    run_flash_linear_attention()
    run_liger(torch.float32)
    run_liger(torch.bfloat16)
    print(f"recorded {len(recorded)} kernels")


if __name__ == "__main__":
    main()
