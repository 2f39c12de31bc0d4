"""These tests need the installed package, Triton and PyTorch; scripts/test-plugin provides them."""

import pytest
import tilewright

TARGETS = ["interpreter", "host", "riscv64-rvv", "gfx942"]


@pytest.fixture(params=TARGETS)
def target(request):
    tilewright.use(request.param)
    return request.param


@pytest.fixture
def host():
    tilewright.use("host")
