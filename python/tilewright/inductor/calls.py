"""The calls of operators that remain in a graph beside Inductor's own kernels."""

import warnings
from pathlib import Path
from typing import Any

from torch._inductor.custom_graph_pass import CustomGraphPass, get_hash_for_files
from torch._inductor.virtualized import V

from ..errors import FallbackWarning
from . import operators


class ReviewCalls(CustomGraphPass):  # type: ignore[misc]
    """Calls our operators without PyTorch's dispatcher, which would double their overhead, and warns of all others.

    The warning is written into the graph's code, so that it also appears when that comes from Inductor's cache.
    """

    def __call__(self, nodes: list[Any]) -> list[Any]:
        foreign = set()
        for call in (each.node for each in nodes if each.is_extern()):
            # A launch of the program's own kernel has neither, nor has the picking of one result from several.
            name = str(call.op_overload or call.python_kernel_name or "")
            if name.startswith("tilewright."):
                call.python_kernel_name = f"{operators.__name__}.{name.split('.')[1]}.run"
            elif name:
                foreign.add(name)
        V.graph.wrapper_code.header.writeline(f"import {__name__}")
        if foreign:
            V.graph.wrapper_code.header.writeline(f"{__name__}.warn_of_fallbacks({sorted(foreign)!r})")
        return nodes

    def uuid(self) -> Any:
        """Inductor's cache key has nothing else that depends on this folder's decompositions and block sizes."""
        return get_hash_for_files(tuple(sorted(map(str, Path(__file__).parent.glob("*.py")))))


def warn_of_fallbacks(names: list[str]) -> None:
    message = f"these operators of a compiled graph run in PyTorch, not through Tilewright: {', '.join(names)}"
    warnings.warn(message, FallbackWarning, stacklevel=2)
