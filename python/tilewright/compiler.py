"""The compiler half of the backend. Triton's frontend makes the IR, and Tilewright takes it from there, as text."""

import functools
import hashlib
import importlib
import os
import platform
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias

from triton.backends.compiler import BaseBackend, GPUTarget, Language

from . import current_target, declarations, settings
from .current_target import BACKEND_NAME
from .options import Options, list_foreign_options, parse

# As text, because Triton searches this module for classes, and Python 3.10 takes such aliases for classes.
Metadata: TypeAlias = "dict[str, Any]"
Stage: TypeAlias = "Callable[[Any, Metadata], Any]"

# In a kernel's specialization, as in Triton's AMD backend: the pointer's storage is under 2 GiB.
SMALL_STORAGE = "S"
# Programs look for a stage under the name that it has in Triton's backend, so it has both.
STAGE_ALIASES = {"hip": ("asm", "amdgcn")}


@functools.cache
def fingerprint() -> str:
    """Identifies this build of the compiler, its device libraries, and the processor that `host` compiles for."""
    from . import _native

    # By content, so that a cache still serves after the same wheel is installed again.
    libraries = [hashlib.sha256(path.read_bytes()).hexdigest() for path in Path(__file__).parent.glob("*.so")]
    description = Path("/proc/cpuinfo").read_text().partition("\n\n")[0].splitlines()
    features = [line for line in description if line.startswith(("flags", "Features", "isa"))]
    toolkits = [os.environ.get(variable) for variable in ("CUDA_HOME", "ROCM_PATH")]
    parts = (_native.version(), sorted(libraries), toolkits, platform.machine(), features)
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def keep_ir(module: Any, metadata: Metadata) -> Any:
    """None of Triton's passes runs, since some change how often a loop does. Tilewright has its own."""
    return module


class Pipeline:
    """Tilewright runs all its stages in one call. This hands their outputs to Triton one by one."""

    def __init__(self, options: Options, stages: list[str], stored_target: GPUTarget) -> None:
        self.options, self.stages, self.stored_target = options, stages, stored_target
        self.output: str | bytes = ""

    def compile(self, text: str, metadata: Metadata) -> None:
        from _tilewright_start import offer_device_libraries

        from . import _native
        from .errors import OutOfResources

        offer_device_libraries()
        warps, most = self.options.num_warps, declarations.options(self.options.arch)["num_warps"].maximum
        if warps > most:
            raise OutOfResources(warps, most, "warps", f"num_warps is {warps}, but the most is {most}")
        self.kernel = kernel = _native.compile(self.options.arch, text, self.options.list_for_compiler())
        written = [index for index in range(kernel.signature.count(",") + 1) if kernel.may_write(index)]
        metadata.update(name=kernel.name, signature=kernel.signature, written=written, ttir=text)
        metadata["shared"] = kernel.resources(False)[2]
        # Programs take these, where they exist, for facts about the code.
        for name in list_foreign_options(self.options.arch):
            metadata.pop(name, None)
        metadata["target"] = self.stored_target

    def run(self, stage: str, source: Any, metadata: Metadata) -> str | bytes:
        from .errors import CompileError

        if stage == self.stages[0]:
            self.compile(str(source), metadata)
        elif source != self.output:
            raise CompileError("of a kernel's stages, only ttir can be overridden")
        if stage == self.stages[-1]:
            self.output = self.kernel.binary
        elif stage not in [alias for _, alias in STAGE_ALIASES.values()]:
            self.output = self.kernel.stage_output(stage).decode()
        return self.output


class Backend(BaseBackend):  # type: ignore[misc]
    @staticmethod
    def supports_target(target: GPUTarget) -> bool:
        return target.backend == BACKEND_NAME or current_target.find_name(target) is not None

    def __init__(self, target: GPUTarget) -> None:
        from . import _native

        super().__init__(target)
        name = current_target.find_name(target) or target.arch
        # Inductor makes up a target of its own, which names no architecture.
        self.arch = name if name in _native.targets() else settings.current().target
        stages, properties = _native.stages(self.arch), declarations.properties(self.arch)
        # Triton reads its last stage as bytes, but programs expect these to be text.
        self.stages = stages[1:] + (["binary"] if properties["has_text_binary"] else [])
        if alias := STAGE_ALIASES.get(properties["backend"]):
            self.stages.insert(self.stages.index(alias[0]) + 1, alias[1])
        # Triton finds a stored kernel's backend by this, so it may tell the truth only if that leads here.
        truth = current_target.describe(self.arch)
        is_claimed = current_target.find_claimed(truth) == self.arch
        self.stored_target = truth if is_claimed else GPUTarget(BACKEND_NAME, self.arch, truth.warp_size)
        self.binary_ext = self.stages[-1]
        # Where a pointer range gains nothing, Triton need not call Python for each tensor.
        self.uses_pointer_range = properties["uses_pointer_range"]
        self.supports_native_tensor_specialization = not self.uses_pointer_range

    def get_tensor_specialization(self, tensor: Any, **keywords: Any) -> str:
        from .arguments import is_under_2_gib

        key: str = BaseBackend.get_tensor_specialization(tensor, **keywords)
        return key + SMALL_STORAGE if self.uses_pointer_range and is_under_2_gib(tensor) else key

    @staticmethod
    def parse_attr(key: str) -> list[list[object]]:
        from .descriptors import ATTRIBUTES

        ours = {SMALL_STORAGE: ["tt.pointer_range", 32]} | {letter: [name, 1] for letter, name in ATTRIBUTES.items()}
        return [*BaseBackend.parse_attr(key), *(ours[letter] for letter in key if letter in ours)]

    def hash(self) -> str:
        return f"{fingerprint()}-{self.arch}-{self.stored_target.backend}"

    def parse_options(self, given: dict[str, Any]) -> Options:
        return parse(self.arch, given)

    def add_stages(self, stages: dict[str, Stage], options: Options, language: Language) -> None:
        from .errors import CompileError

        if language == Language.GLUON:
            raise CompileError("Gluon kernels are not supported; `python -m tilewright --compiler=triton` runs them")
        pipeline = Pipeline(options, self.stages, self.stored_target)
        stages["ttir"] = keep_ir
        stages.update({stage: functools.partial(pipeline.run, stage) for stage in self.stages})

    def load_dialects(self, context: object) -> None:
        """Only text crosses over, so Triton's context needs nothing."""

    def get_module_map(self) -> dict[str, ModuleType]:
        return {"triton.language.extra.libdevice": importlib.import_module("triton.language.extra.cpu.libdevice")}

    def get_codegen_implementation(self, options: Options) -> dict[str, Callable[..., object]]:
        from . import same_code, semantics
        from .fp8e4b15 import convert

        same_code.install()
        return {"min_dot_size": lambda left, right: (1, 1, 1), "convert_custom_types": convert, **semantics.request()}

    def pack_metadata(self, metadata: object) -> tuple[()]:
        return ()
