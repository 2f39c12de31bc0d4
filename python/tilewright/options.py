"""The keywords of a launch that are not the kernel's own."""

import dataclasses
import functools
import hashlib
import re
import sys
from types import SimpleNamespace
from typing import Any

import triton.backends
import triton.knobs

from . import declarations, settings
from .current_target import BACKEND_NAME

# Of backends and versions of Triton that may not be installed.
OTHER_OPTIONS = (
    "clc",
    "cluster_dims",
    "extern_libs",
    "fpsan_homomorphic_casts",
    "grf_mode",
    "instruction_sched_variant",
    "launch_pdl",
    "llvm_fn_attrs",
    "maxnreg",
    "min_shared_mem",
    "num_buffers_warp_spec",
    "num_consumer_groups",
    "num_cpu_threads",
    "num_threads",
    "reg_dec_producer",
    "reg_inc_consumer",
    "sched4reg",
    "schedule_hint",
    "threads_per_warp",
    "wgp_cu_mode",
)
# What Triton and the launcher read from the options, besides those that targets declare.
TRITON_OPTIONS = {
    "launch_cooperative_grid": False,
    "sanitize_overflow": True,
    "supported_fp8_dtypes": ("fp8e4nv", "fp8e5", "fp8e4b8", "fp8e5b16", "fp8e4b15"),
    "deprecated_fp8_dot_operand_dtypes": (),
    "default_dot_input_precision": "tf32",
    "allowed_dot_input_precisions": ("ieee", "tf32", "tf32x3", "bf16x3", "bf16x6"),
    "max_num_imprecise_acc_default": 0,
    "backend_name": BACKEND_NAME,
    "ir_override": None,
    "num_ctas": 1,
    "instrumentation_mode": "",
}

# How Triton's backends name their chips.
ARCHITECTURES = {"cuda": r"sm_?\d+", "hip": r"gfx\w+"}


class Options(SimpleNamespace):
    """Has an attribute for each option, which is how Triton reads them and copies them to a kernel's metadata."""

    def hash(self) -> str:
        return hashlib.sha256(repr(self).encode()).hexdigest()

    def list_for_compiler(self) -> tuple[str, ...]:
        own = declarations.options(self.arch)
        names = [name for name in declarations.kernel_options(self.arch) if name in own]
        return (*(f"{name}={getattr(self, name)}" for name in names), *self.machine_options)


@functools.cache
def list_foreign_options(arch: str) -> list[str]:
    """Programs that were written for other backends pass these. They have no effect."""
    names = set(OTHER_OPTIONS)
    for backend in triton.backends.backends.values():
        for name, member in vars(sys.modules[backend.compiler.__module__]).items():
            if name.endswith("Options") and dataclasses.is_dataclass(member):
                names.update(field.name for field in dataclasses.fields(member))
    return sorted(names - {"arch", "warp_size", *TRITON_OPTIONS, *declarations.kernel_options(arch)})


def choose_architecture(current: str, given: dict[str, Any]) -> str:
    """A program may compile for another GPU of the same vendor, to look at the code."""
    from . import _native

    named = given.get("arch") or triton.knobs.runtime.override_arch
    backend = declarations.properties(current)["backend"]
    if backend not in ARCHITECTURES or not re.fullmatch(ARCHITECTURES[backend], str(named)):
        return current
    name = re.sub(r"^sm_?", "sm_", named)
    if name not in _native.targets():
        raise ValueError(f"cannot compile for {named}; the targets are {', '.join(_native.targets())}")
    return name


def check_clusters(arch: str, count: int) -> None:
    """Programs expect these words from a chip that has no clusters."""
    properties = declarations.properties(arch)
    if count > 1 and properties["backend"] == "hip":
        raise ValueError(f"num_ctas > 1 not supported on {arch}")
    if count > 1 and properties["backend"] == "cuda" and properties["arch"] < 90:
        raise ValueError(f"num_ctas > 1 requires NVIDIA SM90+ (Hopper), but the target is {arch}")


def parse(current: str, given: dict[str, Any]) -> Options:
    """`given` holds the kernel's own keyword arguments too, so options of the machine are never taken from it."""
    arch = choose_architecture(current, given)
    declared, properties = declarations.kernel_options(arch), declarations.properties(arch)
    values: dict[str, Any] = TRITON_OPTIONS | {name: option.default for name, option in declared.items()}
    values["backend_name"] = properties["backend"]
    values["enable_fp_fusion"] = triton.knobs.language.default_fp_fusion
    values |= {name: given[name] for name in values if given.get(name) is not None}

    if arch != current or settings.is_drop_in():
        check_clusters(arch, values["num_ctas"])

    warps = values["num_warps"]
    # Triton's own backends raise this exception, and its tests expect it.
    if warps < 1 or warps & (warps - 1):
        raise AssertionError("num_warps must be a power of 2")
    # A program that asks for the most warps of 32 threads gets as many threads in wider warps.
    if warps == declared["num_warps"].maximum:
        values["num_warps"] = properties["max_warps"] or warps
    values["num_stages"] = min(values["num_stages"], declared["num_stages"].maximum)

    chosen = settings.current()
    machine_options = settings.select_options(chosen, arch, for_running=False) if chosen.target == arch else ()
    # Triton refuses a keyword that is not an attribute.
    values |= dict.fromkeys(list_foreign_options(arch))
    return Options(arch=arch, warp_size=properties["warp_size"], machine_options=machine_options, **values)
