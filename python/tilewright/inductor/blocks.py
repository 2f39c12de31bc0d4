"""Block sizes for the kernels that Inductor generates. Its own suit a GPU, and it would time several of each kernel."""

from typing import Any

from torch._inductor.choices import InductorChoices
from torch._inductor.codegen.triton import FixedTritonConfig, TritonKernel
from torch._inductor.runtime.hints import ReductionHint
from torch._inductor.virtualized import V

from .launches import fit_block

# A program runs for some microseconds, and its tiles stay in the cache.
ELEMENTS_IN_BLOCK = 4096
# For a sum down the columns of a matrix, which gets its contiguous accesses from the other axis.
ROWS_IN_OUTER_REDUCTION = 16


class CpuChoices(InductorChoices):  # type: ignore[misc]
    def triton_kernel_kwargs(
        self, kernel_cls: type, features: Any, groups: list[dict[str, Any]], kernel_kwargs: dict[str, Any]
    ) -> dict[str, Any]:
        if kernel_cls is not TritonKernel:
            return kernel_kwargs
        sizes = {axis: estimate(size) for axis, size in groups[0].items()}
        reduced = [axis for axis in sizes if axis.startswith("r")] if features.is_reduction() else []
        is_whole = kernel_kwargs.get("override_persistent_reduction")
        if is_whole is None:
            is_whole = bool(reduced) and self.should_use_persistent_reduction(features, False)

        blocks, room = {}, ELEMENTS_IN_BLOCK
        for axis in (*reversed(reduced), *(axis for axis in "xyz" if axis in sizes)):
            is_outer = axis in reduced and not is_whole and features.get_reduction_hint() == ReductionHint.OUTER
            block = fit_block(sizes[axis], ROWS_IN_OUTER_REDUCTION if is_outer else room)
            # What a block has beyond the end of its axis costs nothing.
            room = fit_block(room // min(block, sizes[axis]), room)
            # A kernel that reduces a whole row at once defines that size itself.
            if not (is_whole and axis in reduced):
                blocks[f"{axis.upper()}BLOCK"] = block
        return kernel_kwargs | {"fixed_config": FixedTritonConfig(blocks), "override_persistent_reduction": is_whole}

    @staticmethod
    def reduction_split_factor(device: Any, reduction_numel_hint: int, numel_hint: int, inner_reduction: bool) -> int:
        """Only a long reduction with few results is worth a second kernel, which lets the threads share it."""
        parts = reduction_numel_hint // (16 * ELEMENTS_IN_BLOCK)
        return max(1, parts if numel_hint < 64 else 1)


def estimate(size: Any) -> int:
    """A dynamic size may be far larger in later calls than in the first."""
    hint: int = V.graph.sizevars.size_hint(size, fallback=ELEMENTS_IN_BLOCK)
    return max(hint, 64 if getattr(size, "free_symbols", None) else 1)
