import triton
import triton.language as tl


@triton.jit
def normalize_rgb(
    image_ptr,
    mean_ptr,
    std_ptr,
    out_ptr,
    n_pixels,
    stride_out_c,
    CHANNELS: tl.constexpr,
    BLOCK_C: tl.constexpr,
    BLOCK_P: tl.constexpr,
):
    # Interleaved bytes to planes of floats. The channels are padded to a power of two.
    pixels = tl.program_id(0) * BLOCK_P + tl.arange(0, BLOCK_P)
    channels = tl.arange(0, BLOCK_C)
    channel_mask = channels < CHANNELS
    mask = (pixels < n_pixels)[:, None] & channel_mask[None, :]
    mean = tl.load(mean_ptr + channels, mask=channel_mask, other=0.0)
    rstd = 1.0 / tl.load(std_ptr + channels, mask=channel_mask, other=1.0)
    image = tl.load(image_ptr + pixels[:, None] * CHANNELS + channels[None, :], mask=mask, other=0)
    out = (image.to(tl.float32) - mean[None, :]) * rstd[None, :]
    tl.store(out_ptr + channels[None, :] * stride_out_c + pixels[:, None], out, mask=mask)
