"""The operators `torch.ops.tilewright.*`: their results, and the tiles that their kernels use for each shape."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor
from triton import cdiv, next_power_of_2

from .kernels.attention import attention as attention_kernel
from .kernels.convolution import convolution as convolution_kernel
from .kernels.matmul import matmul as matmul_kernel
from .launches import Launch, Operator, choose_sum_type, fit_block

MATMUL_BLOCK = 128
# So that a program's rows are whole vectors.
STEP_MULTIPLE = 16
# Some microseconds of work.
PRODUCTS_WORTH_A_THREAD = 1 << 15


def allocate_matmul(a: Tensor, b: Tensor, *rest: object) -> Tensor:
    return a.new_empty((*a.shape[:-1], b.shape[-1]), dtype=torch.int32 if a.dtype == torch.int8 else a.dtype)


def prepare_matmul(out: Tensor, a: Tensor, b: Tensor, addend: Tensor | None, alpha: float, beta: float) -> Launch:
    addend = None if addend is None else addend.expand(out.shape)
    # A dot copies a right operand whose columns are contiguous, as a linear layer's weights are. With a moderate
    # number of rows, the transposed product has far less to copy, and still fills its vectors.
    is_transposed = 8 < out.shape[-2] <= 32 < out.shape[-1] and b.stride(-2) == 1
    if is_transposed:
        out, a, b, addend = out.mT, b.mT, a.mT, None if addend is None else addend.mT
    batches, m, n, k = (1, *out.shape, a.shape[-1])[-4:]
    step_m, step_n = choose_steps(batches, m, n, k)
    return Launch(
        matmul_kernel,
        (cdiv(m, step_m), cdiv(n, step_n), batches),
        (m, n, k, step_m, step_n, *(stride for each in (out, a, b, addend) for stride in list_strides(each, 3))),
        dict(ALPHA=alpha, BETA=beta, SUM_TYPE=choose_sum_type(out), IS_TRANSPOSED=is_transposed)
        | dict(BLOCK_M=fit_block(m, MATMUL_BLOCK), BLOCK_N=fit_block(n, MATMUL_BLOCK), BLOCK_K=fit_block(k, 256)),
    )


def choose_steps(batches: int, m: int, n: int, k: int) -> tuple[int, int]:
    """The rows and columns of one program. The longer side is cut so that each thread gets about as many programs."""
    threads = min(torch.get_num_threads(), 1 + batches * m * n * k // PRODUCTS_WORTH_A_THREAD)
    longer, other_programs = max(m, n, 1), batches * cdiv(min(m, n), MATMUL_BLOCK)
    multiple = threads // math.gcd(other_programs, threads)
    programs = cdiv(longer, MATMUL_BLOCK * multiple) * multiple
    step = cdiv(longer, programs * STEP_MULTIPLE) * STEP_MULTIPLE
    return (step, MATMUL_BLOCK) if m > n else (MATMUL_BLOCK, step)


def allocate_attention(
    q: Tensor, k: Tensor, v: Tensor, mask: Tensor | None, is_causal: bool, scale: float | None, order: Sequence[int]
) -> tuple[Tensor, Tensor]:
    batches, heads, queries, _ = q.shape
    logsumexp = q.new_empty((batches, queries, heads), dtype=torch.promote_types(q.dtype, torch.float32))
    return torch.empty_permuted(q.shape, order, dtype=q.dtype, device=q.device), logsumexp.transpose(1, 2)


def prepare_attention(
    out: Tensor,
    logsumexp: Tensor,
    q: Tensor,
    k: Tensor,
    v: Tensor,
    mask: Tensor | None,
    is_causal: bool,
    scale: float | None,
    order: Sequence[int],
) -> Launch:
    batches, heads, queries, width = q.shape
    keys = k.shape[2]
    block_queries = fit_block(queries, 64)
    mask_strides = list_strides(None if mask is None else mask.expand(batches, heads, queries, keys), 4)
    strides = (*out.stride(), *logsumexp.stride(), *q.stride(), *k.stride(), *v.stride(), *mask_strides)
    return Launch(
        attention_kernel,
        (cdiv(queries, block_queries), heads, batches),
        (queries, keys, width, heads // k.shape[1], *strides),
        dict(SCALE=width**-0.5 if scale is None else scale, IS_CAUSAL=is_causal, SUM_TYPE=choose_sum_type(out))
        | dict(BLOCK_QUERIES=block_queries, BLOCK_KEYS=max(32, fit_block(keys, 128)))
        | dict(BLOCK_WIDTH=next_power_of_2(width)),
    )


def allocate_convolution(
    x: Tensor, weight: Tensor, bias: Tensor | None, pixels: Sequence[int], channels_last: bool, *rest: object
) -> Tensor:
    if channels_last:
        return x.new_empty((x.shape[0], *pixels, weight.shape[0])).movedim(-1, 1)
    return x.new_empty((x.shape[0], weight.shape[0], *pixels))


def prepare_convolution(
    out: Tensor,
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    pixels: Sequence[int],
    channels_last: bool,
    window: Sequence[int],
    stride: Sequence[int],
    padding: Sequence[int],
    dilation: Sequence[int],
    is_transposed: bool,
    groups: int,
) -> Launch:
    """The kernel has three axes, so a convolution with fewer gets others of size 1 in front."""
    channels, weights = weight.shape[0] // groups, weight.shape[1]
    depth, height, width = (1, 1, *pixels)[-3:]
    axes = [(1, 1, 0, 1), (1, 1, 0, 1), *zip(window, stride, padding, dilation, strict=True)][-3:]
    # With so few channels in a group, as in a depthwise convolution, copying the patches for a dot does not pay.
    if channels < 4:
        block_channels, block_weights, block_pixels, block_width = 1, 1, 2048, fit_block(width, 256)
    else:
        block_channels, block_weights, block_pixels = fit_block(channels, 256), fit_block(weights, 128), 64
        # The dot also computes the pixels beyond the end of a row.
        block_width = min((64, 32, 16, 8), key=lambda block: cdiv(width, block) * (block + 2))
    block_height = fit_block(height, block_pixels // block_width)
    blocks_in_image = depth * cdiv(height, block_height) * cdiv(width, block_width)
    return Launch(
        convolution_kernel,
        (blocks_in_image, cdiv(channels, block_channels), x.shape[0] * groups),
        (
            *(groups, channels, weights, depth, height, width, *(1, 1, *x.shape[2:])[-3:]),
            *(*list_image_strides(out), *list_image_strides(x), *weight.stride(), *list_strides(bias, 1)),
        ),
        dict(DEPTH=axes[0], HEIGHT=axes[1], WIDTH=axes[2], IS_TRANSPOSED=is_transposed, SUM_TYPE=choose_sum_type(out))
        | dict(BLOCK_CHANNELS=block_channels, BLOCK_WEIGHTS=block_weights)
        | dict(BLOCK_HEIGHT=block_height, BLOCK_WIDTH=block_width),
    )


def list_image_strides(image: Tensor) -> tuple[int, ...]:
    return (*image.stride()[:2], *(0, 0, *image.stride()[2:])[-3:])


def list_strides(tensor: Tensor | None, rank: int) -> tuple[int, ...]:
    """With zeros for the leading axes that the tensor lacks."""
    return (*[0] * rank, *(() if tensor is None else tensor.stride()))[-rank:]


matmul = Operator(
    "matmul(Tensor a, Tensor b, Tensor? addend, float alpha, float beta) -> Tensor", allocate_matmul, prepare_matmul
)
# `order` lists the axes of the result from the outermost in memory.
attention = Operator(
    "attention(Tensor q, Tensor k, Tensor v, Tensor? mask, bool is_causal, float? scale, int[] order)"
    " -> (Tensor, Tensor)",
    allocate_attention,
    prepare_attention,
)
# `weight` is a matrix with a row for each output channel, and `pixels` are the result's sizes after its channels.
convolution = Operator(
    "convolution(Tensor x, Tensor weight, Tensor? bias, SymInt[] pixels, bool channels_last, SymInt[] window,"
    " SymInt[] stride, SymInt[] padding, SymInt[] dilation, bool is_transposed, SymInt groups) -> Tensor",
    allocate_convolution,
    prepare_convolution,
)
