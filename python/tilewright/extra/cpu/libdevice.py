"""Tilewright knows both vendors' symbols, so their modules serve as they are."""

from triton.language.extra.cuda import libdevice as _cuda
from triton.language.extra.hip import libdevice as _hip

globals().update({name: value for name, value in (vars(_hip) | vars(_cuda)).items() if not name.startswith("_")})
