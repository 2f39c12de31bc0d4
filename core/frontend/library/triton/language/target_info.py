"""Questions about the target, by Triton's names. The answers come from the target's own properties."""

import _target
from triton import driver


def current_target():
    return driver.active.get_current_target()


def is_cuda():
    return _target.backend == "cuda"


def cuda_capability_geq(major, minor=0):
    return is_cuda() and _target.arch >= 10 * major + minor


def is_hip():
    return _target.backend == "hip"


def is_hip_cdna3():
    return _target.arch == "gfx942"


def is_hip_cdna4():
    return _target.arch == "gfx950"


def is_hip_gfx1250():
    return is_hip() and _target.arch.startswith("gfx1250")
