"""Kernels that programs write reach limits that others do not."""

import linecache

import numpy as np
import pytest
import triton
import triton.language as tl


def make_kernel(body):
    """As code generators do: there is no file, and the function belongs to no module."""
    source, scope = f"def generated(x_ptr):\n    x = tl.load(x_ptr)\n    {body}\n", {"tl": tl}
    linecache.cache["<generated>"] = (len(source), None, source.splitlines(keepends=True), "<generated>")
    exec(compile(source, "<generated>", "exec"), scope)
    return triton.jit(scope["generated"])


@pytest.mark.parametrize("terms", [2, 250])
def test_generated_kernels_that_triton_takes_still_compile(host, terms):
    x = np.array([3], np.int32)
    make_kernel(f"tl.store(x_ptr, {' + '.join(['x'] * terms)})")[(1,)](x)
    assert x[0] == 3 * terms
