"""Changes to Triton that must be in place before a program's first launch.

Triton imports this package from the middle of its own import, when what they change does not exist yet.
"""

import importlib
import os
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from . import settings


def prefer_our_driver(module: Any) -> None:
    """Triton would choose a GPU's own driver, and knows only one of ours."""
    choose = module._create_driver

    def create_driver() -> Any:
        from .driver import create

        return create() if settings.is_requested() else choose()

    module._create_driver = create_driver


def restore_arrays_too(autotuner: Any) -> None:
    """`restore_value` and `reset_to_zero` call methods that only a tensor has."""
    run = autotuner.run

    def run_with_arrays(self: Any, *args: Any, **keywords: Any) -> Any:
        if names := {*self.restore_value, *self.reset_to_zero}:
            from .arguments import add_tensor_methods

            indices = {index for index, name in enumerate(self.arg_names) if name in names}
            args = tuple(add_tensor_methods(value) if index in indices else value for index, value in enumerate(args))
            keywords |= {name: add_tensor_methods(keywords[name]) for name in names & keywords.keys()}
        return run(self, *args, **keywords)

    autotuner.run = run_with_arrays


def add_extras(extra: Any) -> None:
    """Triton's backends each have a package in triton.language.extra. Ours is imported when it is first named."""
    extra.__path__.append(str(Path(__file__).parent / "extra"))

    def get_attribute(name: str) -> ModuleType:
        if name != "cpu":
            raise AttributeError(f"module '{extra.__name__}' has no attribute '{name}'")
        return importlib.import_module(f"{extra.__name__}.cpu")

    extra.__getattr__ = get_attribute


def separate_inductors_cache() -> None:
    """Inductor keeps compiled graphs with their kernels, under a key that does not tell who compiled those."""
    variable, tag = "TORCH_COMPILE_CACHE_KEY_TAG", f"+tilewright-{os.environ['TILEWRIGHT_TARGET']}"
    os.environ[variable] = os.environ.get(variable, "").partition("+tilewright-")[0] + tag
    config = sys.modules.get("torch.compiler.config")
    if hasattr(config, "cache_key_tag"):
        config.cache_key_tag = config.cache_key_tag.partition("+tilewright-")[0] + tag  # type: ignore[union-attr]


def try_to_patch() -> bool:
    autotuner = getattr(sys.modules.get("triton.runtime.autotuner"), "Autotuner", None)
    extra = sys.modules.get("triton.language.extra")
    if autotuner is None or not hasattr(extra, "__all__"):
        return False
    add_extras(extra)
    restore_arrays_too(autotuner)
    prefer_our_driver(sys.modules["triton.runtime.driver"])
    return True


class PatchWhenReady:
    """A finder that finds nothing. It tries again as each of Triton's remaining modules is imported."""

    def find_spec(self, name: str, path: object, target: ModuleType | None = None) -> None:
        if name.startswith("triton.") and try_to_patch():
            # A new list, since the import system is in a loop over the old one.
            sys.meta_path = [finder for finder in sys.meta_path if finder is not self]


def patch_triton() -> None:
    if settings.is_requested():
        separate_inductors_cache()
    if not try_to_patch():
        sys.meta_path.insert(0, PatchWhenReady())
