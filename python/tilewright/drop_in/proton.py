"""Triton's profiler, which would trace a real GPU. Its sessions here list each kernel with its modelled time."""

import json
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from .. import benchmark, settings
from ..errors import notify


class Session:
    def __init__(self, name: str) -> None:
        self.path = Path(f"{name}.hatchet")
        self.kernels = defaultdict[str, Counter[str]](Counter)

    def record(self, launch_metadata: Any, microseconds: float) -> None:
        facts = launch_metadata.get()
        metrics = {name: value for name, value in facts.items() if name.startswith(("flops", "bytes"))}
        self.kernels[facts["name"]].update(metrics | {"count": 1, "time (ns)": microseconds * 1000})

    def write(self) -> None:
        """In the form that Proton's viewer reads: a tree, and then the devices."""

        def make_node(name: str, metrics: dict[str, int], children: list[object]) -> object:
            return {"frame": {"name": name, "type": "function"}, "metrics": metrics, "children": children}

        zeros = {name: 0 for metrics in self.kernels.values() for name in metrics}
        kernels = [make_node(name, metrics, []) for name, metrics in self.kernels.items()]
        self.path.write_text(json.dumps([make_node("ROOT", zeros, kernels), {}], indent=2, default=float))


sessions: dict[int, Session] = {}


def select(session: int | None) -> dict[int, Session]:
    return dict(sessions) if session is None else {session: sessions[session]}


def start(name: str | None = None, *, data: str = "tree", backend: str | None = None, **others: Any) -> int:
    target = settings.current().target
    if data != "tree" or backend == "instrumentation" or not benchmark.has_model():
        raise NotImplementedError(f"on the emulated {target}, Proton gives only a tree of modelled times, if any")
    notify(f"Proton's times are modelled for {target}, and it lists only Triton kernels, without their scopes")
    number = max(sessions, default=-1) + 1
    sessions[number] = Session(name or "proton")
    activate(number)
    return number


def activate(session: int | None = None) -> None:
    benchmark.profilers |= {each.record for each in select(session).values()}


def deactivate(session: int | None = None, flushing: bool = False) -> None:
    benchmark.profilers -= {each.record for each in select(session).values()}


def finalize(session: int | None = None, output_format: str = "") -> None:
    deactivate(session)
    for number in select(session):
        sessions.pop(number).write()


def install() -> None:
    for module in ("triton.profiler", "triton.profiler.profile"):
        vars(sys.modules[module]).update(start=start, activate=activate, deactivate=deactivate, finalize=finalize)
