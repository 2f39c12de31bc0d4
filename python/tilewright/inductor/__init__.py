"""`torch.compile(backend="tilewright")`. docs/design/python.md explains how it is made."""

import functools
from collections.abc import Sequence
from typing import Any

import torch
from torch._dynamo.guards import GuardBuilder, install_guard
from torch._dynamo.source import AttrSource
from torch._dynamo.symbolic_convert import InstructionTranslator
from torch._inductor import config, list_mode_options
from torch._inductor.codecache import PyCodeCache
from torch._inductor.compile_fx import compile_fx, compile_fx_inner
from torch._inductor.virtualized import V

from .. import declarations, settings, use
from .blocks import CpuChoices
from .calls import ReviewCalls
from .decompositions import list_decompositions

REQUIRED_OPTIONS = {
    "cpu_backend": "triton",
    "_pre_fusion_custom_pass": ReviewCalls(),
    # The products and the report of fallbacks are Python code.
    "cpp_wrapper": False,
    # A worker process would keep the target that it started with.
    "compile_threads": 1,
}
DEFAULT_OPTIONS = {
    # A tile with an axis for each dimension has linear addresses, where a flat one needs divisions and gathers.
    "triton.prefer_nd_tiling": True,
    "triton.max_tiles": 3,
}


def compile_graph(
    graph: torch.fx.GraphModule, inputs: Sequence[Any], mode: str = "default", options: dict[str, Any] | None = None
) -> Any:
    """`mode` and `options` are those of `torch.compile`, and mean what they do to Inductor."""
    given = list_mode_options(mode) | {name.replace("-", "_"): value for name, value in (options or {}).items()}
    for name, value in REQUIRED_OPTIONS.items():
        if given.get(name, value) != value:
            raise ValueError(f'the option {name} cannot be changed with backend="tilewright"')
    check_devices(inputs)
    if any(getattr(node.target, "__name__", "") == "flex_attention" for node in graph.graph.nodes):
        raise NotImplementedError('backend="tilewright" has no flex_attention; use scaled_dot_product_attention')
    follow_target()
    settings.share_threads_with_openmp()
    patches = DEFAULT_OPTIONS | given | REQUIRED_OPTIONS
    return compile_fx(graph, inputs, generate_code, config_patches=patches, decompositions=list_decompositions())


def generate_code(graph: torch.fx.GraphModule, *args: Any, **keywords: Any) -> Any:
    """For each of the forward and the backward graph."""
    # On a CPU, Inductor would launch a kernel for each part of even the shortest concatenation.
    concatenations = graph.graph.find_nodes(op="call_function", target=torch.ops.aten.cat.default)
    are_short = all(len(each.args[0]) <= config.max_pointwise_cat_inputs for each in concatenations)
    with V.set_choices_handler(CpuChoices()), config.patch(force_pointwise_cat=are_short):
        return compile_fx_inner(graph, *args, **keywords)


def check_devices(inputs: Sequence[Any]) -> None:
    target = settings.current().target
    foreign = [f"a tensor is on {each.device}" for each in inputs if not getattr(each, "is_cpu", True)]
    if declarations.properties(target)["backend"] != "cpu":
        foreign.append(f"the target is {target}")
    if foreign:
        raise ValueError(f'backend="tilewright" is for CPUs, but {foreign[0]}; on a GPU, use the default backend')


def follow_target() -> None:
    """Has Dynamo compile the graph again after `tilewright.use` has chosen another machine."""
    chosen = settings.current()
    if not settings.is_requested():
        use(chosen.target, checked=chosen.checked, **chosen.options)
    forget_other_kernels(chosen.compiles_for)
    module = InstructionTranslator.current_tx().import_source(settings.__name__)
    install_guard(AttrSource(module, "_current.compiles_for").make_guard(GuardBuilder.EQUALS_MATCH))


@functools.lru_cache(maxsize=1)
def forget_other_kernels(machine: str) -> None:
    """Runs when the machine changes, since Inductor knows a loaded kernel by its source alone."""
    PyCodeCache.cache_clear()
