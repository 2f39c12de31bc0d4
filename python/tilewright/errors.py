import functools
import logging

import triton.runtime.errors


@functools.cache
def notify(text: str) -> None:
    """Says each thing once. It is no Python warning, which a test suite might turn into an error."""
    logging.getLogger("tilewright").warning("tilewright: %s", text.rstrip())


class CompileError(RuntimeError):
    """The target cannot compile the kernel."""


class FallbackWarning(UserWarning):
    """Under `torch.compile`, an operator runs in PyTorch and not through Tilewright."""


class LaunchError(RuntimeError):
    """The launch was refused, or the kernel failed."""


class OutOfResources(triton.runtime.errors.OutOfResources, CompileError):  # type: ignore[misc]
    """The kernel is too large for the target. Triton's autotuner goes on to its next config."""

    def __init__(self, required: int, limit: int, name: str, text: str) -> None:
        super().__init__(required, limit, name)
        self.text = text

    def __str__(self) -> str:
        return f"out of resource: {self.name}: {self.text}"

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.required, self.limit, self.name, self.text)
