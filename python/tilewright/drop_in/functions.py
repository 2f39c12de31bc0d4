"""PyTorch's functions as a program calls them: this gives tensors the device "cuda", and takes it out of each call.

It is a torch function mode. operators.py sees the operators that the functions come down to, and those of autograd.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.overrides import TorchFunctionMode, _get_current_function_mode_stack
from torch.utils._device import DeviceContext, _device_constructors

from . import autocast, missing_results, operators
from .generators import DeviceGenerator
from .operators import CPU, DEVICE, Request, list_tensors
from .storages import on_device, pinned

Handler = Callable[..., Any]
# Each takes the function itself, and then its arguments.
HANDLERS: dict[Any, Handler] = {}


def handles(*functions: Any) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        HANDLERS.update(dict.fromkeys(functions, handler))
        return handler

    return register


def is_the_gpu(device: Any) -> bool:
    parsed = torch.device("cuda", device) if isinstance(device, int) else torch.device(device)
    if parsed.type == "cuda" and parsed.index:
        raise RuntimeError(f"invalid device ordinal: there is no {parsed}, as Tilewright emulates one GPU")
    return bool(parsed.type == "cuda")


def copy_tensor(tensor: Any, to_device: bool) -> Any:
    with operators.placing(Request.DEVICE if to_device else Request.HOST):
        copy = torch.empty_like(tensor)
    # A library that replaces `copy_` on the GPU is not meant to get this one.
    with operators.placing(Request.HOST):
        return copy.copy_(tensor)


class Transfer(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(context: Any, tensor: Any, to_device: bool) -> Any:
        context.to_device = to_device
        return copy_tensor(tensor, to_device)

    @staticmethod
    def backward(context: Any, gradient: Any) -> tuple[Any, None]:
        with torch._C.DisableTorchFunction():
            return move(gradient, not context.to_device), None


def move(tensor: Any, to_device: bool) -> Any:
    if not tensor.is_cpu or on_device.has(tensor) == to_device:
        return tensor
    if tensor.layout != torch.strided:
        raise NotImplementedError(f"the GPU that Tilewright emulates has no tensors of layout {tensor.layout}")
    return Transfer.apply(tensor, to_device) if tensor.requires_grad else copy_tensor(tensor, to_device)


@handles(torch.Tensor.device.__get__)
def get_device(function: Any, tensor: Any) -> Any:
    return DEVICE if on_device.has(tensor) else function(tensor)


@handles(torch.Tensor.is_cuda.__get__)
def is_cuda(function: Any, tensor: Any) -> bool:
    return on_device.has(tensor) or bool(function(tensor))


@handles(torch.Tensor.is_cpu.__get__)
def is_cpu(function: Any, tensor: Any) -> bool:
    return not on_device.has(tensor) and bool(function(tensor))


@handles(torch.Tensor.get_device, torch.get_device)
def get_device_number(function: Any, tensor: Any) -> Any:
    return 0 if on_device.has(tensor) else function(tensor)


@handles(torch.Tensor.grad.__get__)
def get_gradient(function: Any, tensor: Any) -> Any:
    """Autograd makes some gradients from nothing, and knows only the CPU."""
    gradient = function(tensor)
    if gradient is not None:
        (on_device.add if on_device.has(tensor) else on_device.discard)(gradient)
    return gradient


@handles(torch.Tensor.cuda)
def to_gpu(function: Any, tensor: Any, device: Any = None, non_blocking: bool = False, **keywords: Any) -> Any:
    return convert(torch.Tensor.to, tensor, DEVICE if device is None else device, **keywords)


@handles(torch.Tensor.cpu)
def to_cpu(function: Any, tensor: Any, **keywords: Any) -> Any:
    return move(function(tensor, **keywords), False)


def take_device(args: tuple[Any, ...], keywords: dict[str, Any]) -> tuple[tuple[Any, ...], bool | None]:
    """From the arguments of `to`. Returns them with the CPU in place of the GPU, and whether they name the GPU."""
    first = args[0] if args else keywords.get("device", keywords.get("other", keywords.get("tensor")))
    if isinstance(first, torch.Tensor):
        return args, on_device.has(first)
    if not isinstance(first, str | int | torch.device):
        return args, None
    if not is_the_gpu(first):
        return args, False
    if not args:
        keywords["device"] = CPU
    return (CPU, *args[1:]) if args else args, True


@handles(torch.Tensor.to, torch.Tensor.type_as)
def convert(function: Any, tensor: Any, /, *args: Any, **keywords: Any) -> Any:
    args, to_device = take_device(args, keywords)
    converted = function(tensor, *args, **keywords)
    return converted if to_device is None else move(converted, to_device)


@handles(torch._C._nn._parse_to)
def parse_conversion(function: Any, *args: Any, **keywords: Any) -> Any:
    args, to_device = take_device(args, keywords)
    device, *rest = function(*args, **keywords)
    return (DEVICE if to_device else device, *rest)


@handles(torch.Tensor.type)
def convert_to_type(function: Any, tensor: Any, dtype: Any = None, *args: Any, **keywords: Any) -> Any:
    if dtype is None:
        name = function(tensor)
        return name.replace("torch.", "torch.cuda.") if on_device.has(tensor) else name
    if isinstance(dtype, torch.dtype):
        return function(tensor, dtype, *args, **keywords)
    name = dtype if isinstance(dtype, str) else f"{dtype.__module__}.{dtype.__name__}"
    return move(function(tensor, name.replace(".cuda", "")), ".cuda" in name)


@handles(torch.Tensor.numpy, torch.Tensor.__array__)
def to_array(function: Any, tensor: Any, *args: Any, **keywords: Any) -> Any:
    if on_device.has(tensor) and not keywords.get("force"):
        raise TypeError("a tensor on cuda:0 cannot become a NumPy array; call .cpu() first")
    return function(move(tensor, False), *args, **keywords)


@handles(torch.Tensor.tolist)
def to_list(function: Any, tensor: Any) -> Any:
    return function(move(tensor.detach(), False))


@handles(torch.Tensor.__repr__)
def describe(function: Any, tensor: Any, **keywords: Any) -> Any:
    missing_results.check_use(missing_results.list_storages([tensor]))
    text = function(tensor, **keywords)
    return f"{text[:-1]}, device='{DEVICE}')" if on_device.has(tensor) else text


@handles(torch.Tensor.__format__)
def format_tensor(function: Any, tensor: Any, specification: str) -> Any:
    is_whole = tensor.dim() > 0 and not specification
    return describe(torch.Tensor.__repr__, tensor) if is_whole else function(tensor, specification)


@handles(torch.Tensor.pin_memory)
def pin(function: Any, tensor: Any, *args: Any, **keywords: Any) -> Any:
    if not pinned.has(tensor):
        tensor = tensor.clone()
        pinned.add(tensor)
    return tensor


@handles(torch.Tensor.is_pinned)
def is_pinned(function: Any, tensor: Any, *args: Any, **keywords: Any) -> bool:
    return pinned.has(tensor)


@handles(torch.Tensor.record_stream)
def record_stream(function: Any, tensor: Any, stream: Any) -> None:
    """All work is done when its call returns."""


@handles(torch.nn.functional.scaled_dot_product_attention)
def attend(function: Any, *args: Any, **keywords: Any) -> Any:
    """The program may have allowed only a GPU's own kernels."""
    with sdpa_kernel([SDPBackend.FLASH_ATTENTION, SDPBackend.MATH]):
        return call(function, args, keywords)


@handles(torch.device)
def pass_through(function: Any, *args: Any, **keywords: Any) -> Any:
    return function(*args, **keywords)


def find_default_device() -> Any:
    """`torch.set_default_device` puts its mode below this one, where it would come too late."""
    defaults = [mode.device for mode in _get_current_function_mode_stack() if isinstance(mode, DeviceContext)]
    return defaults[-1] if defaults else None


# These may give back the memory of what they are given.
SHARING = (torch.as_tensor, torch.asarray)
# These fill new memory without an operator.
FILLING = (torch.tensor, torch.Tensor.new_tensor, torch.Tensor.new, torch.Tensor.__deepcopy__)
# Programs ask these all the time, and the answers are the same on every device.
QUERIES = {"__get__", "data_ptr", "dim", "element_size", "is_contiguous", "numel", "size", "stride", "untyped_storage"}


def read_request(function: Any, args: tuple[Any, ...], keywords: dict[str, Any]) -> Request:
    """Puts the CPU in place of the GPU among the keywords, unless they are for another library's operator."""
    device = keywords.get("device")
    if device is None and function in _device_constructors():
        device = find_default_device()
    if device is None or operators.is_custom(function):
        is_beside = any(map(on_device.has, list_tensors(args, *keywords.values())))
        return Request.BESIDE_ARGUMENTS if is_beside else Request.NOTHING
    if not is_the_gpu(device):
        return Request.HOST
    keywords["device"] = CPU
    return Request.DEVICE


def call(function: Any, args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    request = read_request(function, args, keywords)
    if function in SHARING and request in (Request.DEVICE, Request.HOST):
        with operators.placing(Request.NOTHING):
            return move(function(*args, **keywords), request is Request.DEVICE)

    is_on_device = request in (Request.DEVICE, Request.BESIDE_ARGUMENTS)
    is_pinned = not operators.is_custom(function) and keywords.pop("pin_memory", False)
    generator = next((each for each in (*args, *keywords.values()) if isinstance(each, DeviceGenerator)), None)
    if generator is not None:
        args = tuple(None if each is generator else each for each in args)
        keywords = {name: None if each is generator else each for name, each in keywords.items()}
    with operators.placing(request, generator):
        result = autocast.call(function, args, keywords) if is_on_device else function(*args, **keywords)
    if is_on_device and function in FILLING:
        on_device.add(result)
    elif is_pinned:
        pinned.add(result)
    return result


class FunctionMode(TorchFunctionMode):  # type: ignore[misc]
    def __torch_function__(self, function: Any, types: Any, args: Any = (), keywords: Any = None) -> Any:
        if handler := HANDLERS.get(function):
            with operators.placing(Request.NOTHING):
                return handler(function, *args, **(keywords or {}))
        if getattr(function, "__name__", None) in QUERIES:
            return function(*args, **(keywords or {}))
        return call(function, args, dict(keywords or {}))
