import triton
import triton.language as tl

from .tiles import indices, kernel, load_tile, multiply_add, program_indices


@kernel
def convolution(
    out_ptr, x_ptr, weight_ptr, bias_ptr,
    groups, out_channels, weight_count,
    out_depth, out_height, out_width, x_depth, x_height, x_width,
    out_stride_batch, out_stride_channel, out_stride_depth, out_stride_height, out_stride_width,
    x_stride_batch, x_stride_channel, x_stride_depth, x_stride_height, x_stride_width,
    weight_stride_row, weight_stride_column, bias_stride,
    DEPTH: tl.constexpr, HEIGHT: tl.constexpr, WIDTH: tl.constexpr, IS_TRANSPOSED: tl.constexpr, SUM_TYPE: tl.constexpr,
    BLOCK_CHANNELS: tl.constexpr, BLOCK_WEIGHTS: tl.constexpr, BLOCK_HEIGHT: tl.constexpr, BLOCK_WIDTH: tl.constexpr,
):  # fmt: skip
    """Multiplies the weights, a row for each output channel, by the input's patches, a column for each output pixel.

    `out_channels` counts those of one group. DEPTH, HEIGHT and WIDTH each hold the window's size, stride, padding and
    dilation along that axis.
    """
    across, down = tl.cdiv(out_width, BLOCK_WIDTH), tl.cdiv(out_height, BLOCK_HEIGHT)
    out_z, block_y, block_x = split_index(tl.program_id(0).to(tl.int64), down, across)
    out_y = indices(block_y * BLOCK_HEIGHT, BLOCK_HEIGHT)[None, :, None]
    out_x = indices(block_x * BLOCK_WIDTH, BLOCK_WIDTH)[None, None, :]
    is_pixel = (out_y < out_height) & (out_x < out_width)
    channels = program_indices(1, BLOCK_CHANNELS)
    batch, group = tl.program_id(2).to(tl.int64) // groups, tl.program_id(2).to(tl.int64) % groups
    TAPS: tl.constexpr = DEPTH[0] * HEIGHT[0] * WIDTH[0]
    x_ptr += batch * x_stride_batch + group * (weight_count // TAPS) * x_stride_channel
    weight_ptr += group * out_channels * weight_stride_row

    sums = tl.zeros((BLOCK_CHANNELS, BLOCK_HEIGHT * BLOCK_WIDTH), SUM_TYPE)
    if BLOCK_WEIGHTS == 1:
        sums = sums.reshape(BLOCK_CHANNELS, BLOCK_HEIGHT, BLOCK_WIDTH)
    for done in range(0, weight_count, BLOCK_WEIGHTS):
        weights = indices(done, BLOCK_WEIGHTS)
        # A scalar makes the patches one view of the input.
        weight = tl.cast(done, tl.int64) if BLOCK_WEIGHTS == 1 else weights[:, None, None]
        tap_z, tap_y, tap_x = split_index(weight % TAPS, HEIGHT[0], WIDTH[0])
        z, has_z = locate(out_z, tap_z, x_depth, DEPTH, IS_TRANSPOSED)
        y, has_y = locate(out_y, tap_y, x_height, HEIGHT, IS_TRANSPOSED)
        x, has_x = locate(out_x, tap_x, x_width, WIDTH, IS_TRANSPOSED)
        offsets = weight // TAPS * x_stride_channel + z * x_stride_depth + y * x_stride_height + x * x_stride_width
        patches = tl.load(x_ptr + offsets, mask=(weight < weight_count) & is_pixel & has_z & has_y & has_x, other=0)
        rows = load_tile(
            weight_ptr, channels, out_channels, weight_stride_row, weights, weight_count, weight_stride_column
        )
        if BLOCK_WEIGHTS == 1:
            sums += rows[:, :, None].to(SUM_TYPE) * patches.to(SUM_TYPE)
        else:
            sums = multiply_add(rows, patches.reshape(BLOCK_WEIGHTS, BLOCK_HEIGHT * BLOCK_WIDTH), sums)

    out = sums.reshape(BLOCK_CHANNELS, BLOCK_HEIGHT, BLOCK_WIDTH)
    is_channel = channels[:, None, None] < out_channels
    channel = group * out_channels + channels[:, None, None]
    if bias_ptr is not None:
        out += tl.load(bias_ptr + channel * bias_stride, mask=is_channel)
    out_ptr += batch * out_stride_batch + out_z * out_stride_depth
    out_offsets = channel * out_stride_channel + out_y * out_stride_height + out_x * out_stride_width
    tl.store(out_ptr + out_offsets, out, mask=is_channel & is_pixel)


@triton.jit
def split_index(index, height, width):
    return index // width // height, index // width % height, index % width


@triton.jit
def locate(out, tap, size, AXIS: tl.constexpr, IS_TRANSPOSED: tl.constexpr):
    """Along one axis: the input's coordinate for an output's and a tap, and whether the input has that."""
    STRIDE: tl.constexpr = AXIS[1]
    PADDING: tl.constexpr = AXIS[2]
    DILATION: tl.constexpr = AXIS[3]
    if IS_TRANSPOSED:
        spread = out - tap * DILATION + PADDING
        at = spread // STRIDE
        exists = (spread >= 0) & (spread % STRIDE == 0) & (at < size)
    else:
        at = out * STRIDE + tap * DILATION - PADDING
        exists = True if PADDING == 0 else (at >= 0) & (at < size)
    return at, exists
