"""PyTorch's autocast for the GPU sees only CPU tensors here, so the one for the CPU does its work."""

from typing import Any

import torch
from torch.utils._pytree import tree_map_only

from .arithmetic import SIXTEEN_BITS

# The functions that a GPU's autocast computes in fp32, besides the losses.
IN_FP32 = {
    *("__pow__", "__rdiv__", "__rpow__", "__rtruediv__", "acos", "asin", "cosh", "erfinv", "exp", "expm1", "log"),
    *("log10", "log1p", "log2", "pow", "reciprocal", "rsqrt", "sinh", "softplus", "tan"),
    *("cumprod", "cumsum", "log_softmax", "logsumexp", "prod", "softmax", "softmin", "sum"),
    *("cdist", "cosine_similarity", "dist", "group_norm", "layer_norm", "norm", "normalize", "pdist", "renorm"),
    *("binary_cross_entropy_with_logits", "cross_entropy", "kl_div"),
}


def call(function: Any, args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    """For a call with an argument on the GPU."""
    if not torch.is_autocast_enabled("cuda"):
        return function(*args, **keywords)
    name = getattr(function, "__name__", "")
    if (name in IN_FP32 or name.endswith("_loss")) and keywords.get("out") is None:
        args, keywords = tree_map_only(
            torch.Tensor, lambda each: each.float() if each.dtype in SIXTEEN_BITS else each, (args, keywords)
        )
    with torch.autocast("cpu", dtype=torch.get_autocast_dtype("cuda")):
        return function(*args, **keywords)
