"""triton.language.extra.cpu, which libraries import by the name of the backend."""

from . import libdevice

__all__ = ["libdevice"]
