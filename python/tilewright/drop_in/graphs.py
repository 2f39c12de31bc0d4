"""The graphs of `torch.cuda`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

from . import capture


class CUDAGraph:
    def __init__(self, keep_graph: bool = False) -> None:
        self.reset()

    def reset(self) -> None:
        self.recording = capture.Recording()

    def capture_begin(self, pool: object = None, capture_error_mode: str = "global") -> None:
        if is_capturing():
            raise RuntimeError("another graph is being captured")
        capture.thread.recording = self.recording

    def capture_end(self) -> None:
        capture.thread.recording = None
        self.recording.restore_contents()

    def replay(self) -> None:
        # In that mode any tensor may be written, and autograd sees nothing.
        with torch.inference_mode():
            for step in self.recording.steps:
                step()

    def pool(self) -> tuple[int, int]:
        return make_pool()

    def register_generator_state(self, generator: Any) -> None:
        """Each step knows its own generator."""


def make_pool() -> tuple[int, int]:
    """Graphs share no memory here."""
    return 0, 1


def is_capturing() -> bool:
    return capture.current() is not None


@contextmanager
def capture_into(cuda_graph: CUDAGraph, *args: Any, **keywords: Any) -> Iterator[None]:
    cuda_graph.capture_begin()
    try:
        yield
    finally:
        cuda_graph.capture_end()
