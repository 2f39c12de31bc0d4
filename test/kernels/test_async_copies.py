"""Runs the schedule for asynchronous copies on the AMD emulator, although only NVIDIA's targets choose it.

On AMD a copy passes through registers, so it arrives as early as it can. That shows a wrong slot, and the emulator's
race detector shows a missing barrier. To check the waits, the kernel prints what it does with each slot, and we replay
that with copies that arrive as late as they can.
"""

import json
import re

import numpy as np
import pytest
import test_gpu_pipelining as pipelining
from launcher import Launcher, LaunchError

pytestmark = pytest.mark.targets("gfx950")

PASSES = (
    "--ttg-set-workgroup --amdg-place-matrix-dots=chip=gfx950 --ttg-assign-layouts --tt-canonicalize --cse "
    "--loop-invariant-code-motion --ttg-stage-dot-operands --ttg-pipeline-copies=num-stages={stages} "
    "--ttg-pipeline-loads=num-stages={stages} --ttg-erase-dead-carries --tt-canonicalize --cse "
    "--ttg-widen-wrapped-loads --tt-canonicalize --cse --ttg-resolve-waits"
)


def add_prints(text: str) -> str:
    """Prints each copy, commit, wait and read, with the name of its ring and the number of its slot."""
    slots: dict[str, tuple[str, str]] = {}
    lines = []

    def add_print(event: str, *slot: str) -> None:
        operands = f": {slot[0]} : i32" if slot else ""
        lines.append(f'tt.print "{event} " {{hex = false, isSigned = array<i32{": 1" * len(slot)}>}} {operands}')

    for line in text.splitlines():
        lines.append(line)
        if found := re.search(r"(%\w+) = ttg.memdesc_index %(\w+)\[(%[\w#]+)\]", line):
            slots[found[1]] = found[2], found[3]
        elif (found := re.search(r"(%\w+) = ttg.memdesc_\w+ (%\w+)", line)) and found[2] in slots:
            slots[found[1]] = slots[found[2]]
        elif found := re.search(r"ttg.async_copy_global_to_local %[\w#]+, (%\w+)", line):
            ring, slot = slots[found[1]]
            add_print(f"copy ring{ring}", slot)
        elif (found := re.search(r"ttg.local_load (%\w+)", line)) and found[1] in slots:
            ring, slot = slots[found[1]]
            add_print(f"read ring{ring}", slot)
        elif "ttg.async_commit_group" in line:
            add_print("commit")
        elif found := re.search(r"ttg.async_wait.*num = (\d+)", line):
            add_print(f"wait {found[1]}")
    return "\n".join(lines)


def replay(printed: str) -> list[int]:
    """Checks that no slot is used while a copy to it may be under way. Returns the groups in flight at each read."""
    groups: list[list[str]] = []
    started: list[str] = []
    in_flight = []
    for event, detail in re.findall(r"\b(copy|commit|wait|read) (.*)", printed):
        if event in ("copy", "read"):
            assert not any(detail in group for group in [*groups, started]), f"{event} of {detail} before its wait"
        if event == "copy":
            started.append(detail)
        elif event == "commit":
            groups.append(started)
            started = []
        elif event == "wait":
            del groups[: max(len(groups) - int(detail), 0)]
        else:
            in_flight.append(len(groups))
    assert not started and not any(groups), "the kernel ends before its copies do"
    return in_flight


class CopyingLauncher(Launcher):
    """Launches a kernel with the schedule's output in place of its source. `edit` may change that IR first."""

    def __init__(self, run: Launcher, transform, edit=lambda text: text):
        super().__init__(run.tool, run.target, run.folder)
        self.transform, self.edit = transform, edit
        self.printed = ""

    def execute(self, launch, flags):
        (self.folder / "launch.json").write_text(json.dumps(launch))
        ttir = self.compile_again("-o", "-", stage="ttir").stdout
        text = self.transform(ttir, *PASSES.format(stages=launch["options"]["num_stages"]).split())
        assert "ttg.async_copy_global_to_local" in text
        source = self.folder / "kernel.ttgir"
        source.write_text(self.edit(text))
        self.printed = super().execute(launch | {"source": str(source), "constants": {}}, flags)
        return self.printed


def check(run, transform, launch_and_check) -> list[int]:
    """The prints bring barriers of their own, so races are looked for in a launch without them."""
    launch_and_check(CopyingLauncher(run, transform))
    printing = CopyingLauncher(run, transform, add_prints)
    launch_and_check(printing)
    return replay(printing.printed)


@pytest.mark.parametrize("stages", [1, 2, 3, 4])
@pytest.mark.parametrize("depth", [0, 16, 128, 176, 400])
def test_any_number_of_trips(run, transform, depth, stages):
    in_flight = check(run, transform, lambda run: pipelining.check_wrapped_product(run, depth, num_stages=stages))
    # Each trip reads two operands, while the copies for later trips are still under way.
    assert in_flight == [stages - 1] * 2 * len(range(0, depth, 64))


@pytest.mark.parametrize("stages", [1, 3])
def test_a_repaired_copy(run, transform, stages):
    check(run, transform, lambda run: pipelining.test_a_negative_remainder(run, stages))


def test_a_loop_that_ends_near_the_largest_integer(run, transform):
    check(run, transform, lambda run: pipelining.test_a_loop_that_ends_near_the_largest_integer(run, 4))


@pytest.mark.parametrize("stages", [1, 3])
def test_an_indirect_and_transposed_copy_beside_a_load(run, transform, stages):
    test = pipelining.test_a_converted_operand_beside_an_indirect_and_transposed_one
    check(run, transform, lambda run: test(run, stages))


@pytest.mark.parametrize("stages", [1, 3])
def test_chained_products(run, transform, stages):
    check(run, transform, lambda run: pipelining.test_chained_products(run, stages, np.float16))


def test_a_wait_that_leaves_too_much_is_noticed(run, transform):
    def loosen(text: str) -> str:
        return add_prints(re.sub(r"async_wait .*num = 1", "async_wait {num = 2", text))

    printing = CopyingLauncher(run, transform, loosen)
    pipelining.check_wrapped_product(printing, 256, num_stages=3)
    with pytest.raises(AssertionError, match="before its wait"):
        replay(printing.printed)


def test_a_wrong_slot_is_noticed(run, transform):
    def stop_counting(text: str) -> str:
        return re.sub(r"(arith.select %\w+, %c0_i32), %\w+", r"\1, %c0_i32", text)

    with pytest.raises((AssertionError, LaunchError), match="not equal|race"):
        pipelining.check_wrapped_product(CopyingLauncher(run, transform, stop_counting), 256, num_stages=3)
