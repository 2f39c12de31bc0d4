"""Launches on the stand-in for HIP, as on a real AMD GPU, and prints what each launch asked of the driver.

No ROCm build of PyTorch is here, so this also stands in for the few parts of one that the driver uses.
"""

import ctypes
import os
from types import SimpleNamespace

import numpy as np
import torch
import triton
import triton.language as tl

hip = ctypes.CDLL(os.environ["TILEWRIGHT_HIP_LIBRARY"])
gpu = SimpleNamespace(gcnArchName="gfx942:sramecc+:xnack-", warp_size=64)
torch.version.hip = "7.0.0"
vars(torch.cuda).update(is_available=lambda: True, current_device=lambda: 0, get_device_properties=lambda _: gpu)
vars(torch._C).update(_cuda_getDevice=lambda: 0, _cuda_getCurrentRawStream=lambda _: 0x1000)


class DeviceTensor:
    dtype, is_cuda = torch.float32, True

    def __init__(self, array):
        self.array, self.pointer, self.size = array, ctypes.c_void_p(), ctypes.c_size_t(array.nbytes)
        hip.hipMalloc(ctypes.byref(self.pointer), self.size)
        hip.hipMemcpyHtoD(self.pointer, array.ctypes, self.size)

    def data_ptr(self):
        return self.pointer.value

    def tolist(self):
        hip.hipMemcpyDtoH(self.array.ctypes, self.pointer, self.size)
        return self.array.tolist()


@triton.jit
def add(x, amount, BLOCK: tl.constexpr):
    at = x + tl.arange(0, BLOCK)
    tl.store(at, tl.load(at) + amount)


x = DeviceTensor(np.zeros(2, np.float32))
for amount in (1.0, 2.0):
    add[(1,)](x, amount, 2)
    hip.reportStandInCounts()
assert x.tolist() == [3, 3]
