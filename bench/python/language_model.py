"""Compares a language model under `torch.compile(backend="tilewright")` with PyTorch's eager run of it.

It fails unless the logits agree and PyTorch's profiler sees none of PyTorch's own operators in the compiled model. On
`host` it then times both, in turns in one process. It needs the package `transformers`, which downloads the model.
"""

import argparse
import collections
import copy
import functools
import statistics
import time
from collections.abc import Callable
from typing import Any

import tilewright
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

TEXT = "A compiler translates a program from one language into another, and tries to make it fast on the way. "
# PyTorch's operators that only make a tensor or a view of one.
BOOKKEEPING = {"aten::empty", "aten::empty_strided", "aten::as_strided", "aten::view", "aten::detach", "aten::alias"}
# As a share of the largest logit.
TOLERANCE = 1e-4

Run = Callable[[], torch.Tensor]
Clock = Callable[[], float]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M", help="a name on Hugging Face, or a folder")
    parser.add_argument("--target", default="host")
    parser.add_argument("--layers", type=int, help="keep only the first layers")
    parser.add_argument("--tokens", type=int, nargs="+", default=[1, 32], help="the tokens in one call")
    parser.add_argument("--context", type=int, default=0, help="earlier tokens, whose keys and values are cached")
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--cpu-time", action="store_true", help="for one thread on a busy machine")
    return parser.parse_args()


def load_model(name: str, layers: int | None) -> Any:
    model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32).eval()
    if layers:
        model.config.num_hidden_layers = layers
        del model.model.layers[layers:]
    return model


def compute_logits(model: Any, tokens: torch.Tensor, cache: Any) -> torch.Tensor:
    """A call appends to the layers of its cache, so it gets copies of those, which share the tensors."""
    if cache is not None:
        cache = copy.copy(cache)
        cache.layers = [copy.copy(layer) for layer in cache.layers]
    return model(tokens, past_key_values=cache, use_cache=cache is not None).logits


def check(eager: Run, compiled: Run) -> str:
    want, got = eager(), compiled()
    error = ((got - want).abs().max() / want.abs().max()).item()
    if not error <= TOLERANCE:
        raise SystemExit(f"the logits differ by {error:.1e} of the largest")
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU], acc_events=True) as profile:
        compiled()
    calls = collections.Counter(event.name for event in profile.events() if "::" in event.name)
    ours = {name: count for name, count in calls.items() if name.startswith("tilewright::")}
    if foreign := calls.keys() - ours.keys() - BOOKKEEPING:
        raise SystemExit(f"PyTorch ran {', '.join(sorted(foreign))}")
    counts = ", ".join(f"{count} x {name}" for name, count in ours.items())
    return f"logits within {error:.1e} of the largest; {counts} on {tilewright.last_device()}, and nothing in PyTorch"


def time_call(run: Run, clock: Clock) -> float:
    start = clock()
    run()
    return (clock() - start) * 1000


def compare_times(eager: Run, compiled: Run, rounds: int, clock: Clock) -> None:
    pairs = [(time_call(compiled, clock), time_call(eager, clock)) for _ in range(rounds)]
    our_times, their_times = zip(*pairs, strict=True)
    summaries: dict[str, Callable[..., float]] = {"quickest": min, "median": statistics.median}
    for name, summarize in summaries.items():
        ours, theirs = summarize(our_times), summarize(their_times)
        print(f"  {name}: {ours:.1f} ms against eager's {theirs:.1f} ms, a speed of {theirs / ours:.2f}x")


@torch.no_grad()  # type: ignore[untyped-decorator]
def main(given: argparse.Namespace) -> None:
    tilewright.use(given.target)
    model = load_model(given.model, given.layers)
    compiled = torch.compile(model, backend="tilewright", fullgraph=True, dynamic=False)
    text = TEXT * (given.context + max(given.tokens))
    tokens = AutoTokenizer.from_pretrained(given.model)(text, return_tensors="pt", verbose=False).input_ids
    cache = model(tokens[:, : given.context], use_cache=True).past_key_values if given.context else None
    print(f"{given.model} in fp32, {model.config.num_hidden_layers} layers, {torch.get_num_threads()} threads")
    for count in given.tokens:
        new = tokens[:, given.context : given.context + count].clone()
        eager_run, compiled_run = (functools.partial(compute_logits, each, new, cache) for each in (model, compiled))
        print(f"{count} tokens after {given.context}: {check(eager_run, compiled_run)}")
        if given.target == "host":
            compare_times(
                eager_run, compiled_run, given.rounds, time.process_time if given.cpu_time else time.perf_counter
            )


if __name__ == "__main__":
    main(parse_arguments())
