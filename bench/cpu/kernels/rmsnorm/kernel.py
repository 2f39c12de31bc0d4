import triton
import triton.language as tl


@triton.jit
def rmsnorm(x_ptr, w_ptr, y_ptr, n, eps, BLOCK: tl.constexpr):
    start = tl.program_id(0) * n
    squares = tl.zeros((BLOCK,), tl.float32)
    for first in range(0, n, BLOCK):
        cols = first + tl.arange(0, BLOCK)
        x = tl.load(x_ptr + start + cols, mask=cols < n, other=0.0)
        squares += x * x
    rstd = 1.0 / tl.sqrt(tl.sum(squares, axis=0) / n + eps)
    for first in range(0, n, BLOCK):
        cols = first + tl.arange(0, BLOCK)
        x = tl.load(x_ptr + start + cols, mask=cols < n, other=0.0)
        w = tl.load(w_ptr + cols, mask=cols < n)
        tl.store(y_ptr + start + cols, x * rstd * w, mask=cols < n)
