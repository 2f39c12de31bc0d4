"""Under a random schedule, a random loop gives the same results and makes the same accesses as without one."""

import random
from dataclasses import dataclass

import numpy as np
import pytest
from launcher import IRKernel
from test_loop_bounds import Range, make_columns

pytestmark = pytest.mark.targets("interpreter", "gfx942")

LOOPS = 12
CARRIED = ["%trip", "%a", "%b", "%c"]
# For each loop: the sum of its atomic additions, and then its results.
OUTPUTS = 1 + len(CARRIED)

# Each statement computes RESULT from X and Y, and all its operations have the same PLACE in the schedule.
STATEMENTS = {
    "add": "RESULT = arith.addi X, Y PLACE : i32",
    "scale": "RESULT = arith.muli X, %c3 PLACE : i32",
    "atomic": """RESULT_old = tt.atomic_rmw add, relaxed, gpu, %sum, X PLACE : (!tt.ptr<i32>, i32) -> i32
        RESULT = arith.xori X, Y PLACE : i32""",
    # Y is the number of the trip. In a trip that does not exist, this load would leave the table.
    "load": """RESULT_exists = arith.cmpi ult, Y, %trips PLACE : i32
        RESULT_near = arith.andi X, %c15 PLACE : i32
        RESULT_offset = arith.select RESULT_exists, RESULT_near, %c1000000 PLACE : i32
        RESULT_at = tt.addptr %table, RESULT_offset PLACE : !tt.ptr<i32>, i32
        RESULT = tt.load RESULT_at PLACE : !tt.ptr<i32>""",
    "nested": """RESULT = scf.for %j = %c0 to %c3 step %c1 iter_args(%x = X) -> i32 : i32 {
          %y = arith.muli %x, Y : i32
          scf.yield %y : i32
        } PLACE""",
}


@dataclass
class Statement:
    kind: str
    inputs: list[str]
    stage: int = 0
    order: int = 0
    branch: bool = False

    def print(self, name: str) -> str:
        place = f"{{ttg.stage = {self.stage}, ttg.order = {self.order}{', ttg.branch' * self.branch}}}"
        text = STATEMENTS[self.kind].replace("X", self.inputs[0]).replace("Y", self.inputs[1])
        return text.replace("RESULT", name).replace("PLACE", place)


class RandomLoop:
    def __init__(self, chance: random.Random) -> None:
        self.body = {"%next": Statement("add", ["%trip", "%c1"])}
        values = ["%i", "%c3", *CARRIED[1:]]
        for number in range(6):
            kind = chance.choice(list(STATEMENTS))
            inputs = [chance.choice(values), "%trip" if kind == "load" else chance.choice(values)]
            values.append(f"%v{number}")
            self.body[values[-1]] = Statement(kind, inputs)
        self.yielded = dict(zip(CARRIED, ["%next", *chance.choices(values, k=len(CARRIED) - 1)], strict=True))
        self.stored = [index for index in range(len(CARRIED)) if chance.random() < 0.7]
        self.stages, self.unroll = chance.randint(1, 4), chance.randint(1, 3)
        self.epilogue = chance.choice([0, chance.randrange(self.stages)])
        self.schedule(chance)

    def is_ready(self, value: str, stage: int, order: int) -> bool:
        for distance in range(self.stages + 1):
            if source := self.body.get(value):
                return (source.stage - distance, source.order) < (stage, order)
            value = self.yielded.get(value, value)
        return True

    def schedule(self, chance: random.Random) -> None:
        """Starts from the order of the body, and keeps those random changes after which all inputs are ready."""
        for order, statement in enumerate(self.body.values()):
            statement.order = order
        for _ in range(100):
            statement = chance.choice(list(self.body.values()))
            before = statement.stage, statement.order
            statement.stage, statement.order = chance.randrange(self.stages), chance.randrange(2**30)
            if not all(self.is_ready(x, s.stage, s.order) for s in self.body.values() for x in s.inputs):
                statement.stage, statement.order = before
        may_branch = chance.random() < 0.5
        for statement in self.body.values():
            statement.branch = statement.kind == "nested" or (may_branch and chance.random() < 0.5)

    def print(self, first_output: int, sign: str) -> str:
        types = ", ".join("i32" for _ in CARRIED)
        lines = [
            "scf.if %true {",
            f"%first = arith.constant {first_output} : i32",
            "%sum = tt.addptr %outputs, %first : !tt.ptr<i32>, i32",
            f"%r:4 = scf.for {sign} %i = %start to %stop step %step",
            f"iter_args(%trip = %c0, %a = %c1, %b = %c3, %c = %c15) -> ({types}) : i32 {{",
            *(statement.print(name) for name, statement in self.body.items()),
            f"scf.yield {', '.join(self.yielded.values())} : {types}",
            f"}} {{ttg.stages = {self.stages}, ttg.unroll = {self.unroll}, ttg.epilogue = {self.epilogue}}}",
        ]
        for index in self.stored:
            lines.append(f"%at{index} = tt.addptr %sum, %c{index + 1} : !tt.ptr<i32>, i32")
            lines.append(f"tt.store %at{index}, %r#{index} : !tt.ptr<i32>")
        return "\n".join([*lines, "}"])


def print_kernel(loops: list[RandomLoop], sign: str, step: int | None) -> str:
    """Each program loads its own range, and the number of trips that it makes."""
    lines = [
        "tt.func public @loops(%starts: !tt.ptr<i32>, %stops: !tt.ptr<i32>, %steps: !tt.ptr<i32>,",
        "                      %tripss: !tt.ptr<i32>, %table: !tt.ptr<i32>, %out: !tt.ptr<i32>) {",
        "%true = arith.constant true",
        *(f"%c{number} = arith.constant {number} : i32" for number in (0, 1, 2, 3, 4, 15, LOOPS * OUTPUTS, 10**6)),
        "%p = tt.get_program_id x : i32",
        f"%row = arith.muli %p, %c{LOOPS * OUTPUTS} : i32",
        "%outputs = tt.addptr %out, %row : !tt.ptr<i32>, i32",
    ]
    for name in ("start", "stop", "trips", *([] if step else ["step"])):
        lines.append(f"%{name}_at = tt.addptr %{name}s, %p : !tt.ptr<i32>, i32")
        lines.append(f"%{name} = tt.load %{name}_at : !tt.ptr<i32>")
    if step:
        lines.append(f"%step = arith.constant {step} : i32")
    lines += (loop.print(number * OUTPUTS, sign) for number, loop in enumerate(loops))
    return "\n".join([*lines, "tt.return", "}"])


def choose_ranges(dtype: str, step: int | None, chance: random.Random) -> list[Range]:
    """Up to seven trips, at both ends of the type and around the middle of its range."""
    low, high = int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)
    ranges = [(high, low, step or 1)]
    for trips in range(8):
        stride = step or chance.choice([1, 3, 2**29 - 1])
        span = max(trips * stride - chance.randrange(stride), 0)
        starts = [low, high - span, (low + high - span) // 2]
        ranges += [(start, start + span, stride) for start in starts if span <= high - low]
    return ranges


@pytest.mark.parametrize("step", [None, 2, 2**28 + 1, 2**30])
@pytest.mark.parametrize("dtype", ["int32", "uint32"])
def test_random_schedules(run, interpret, transform, dtype, step):
    chance = random.Random(f"{dtype} {step}")
    text = print_kernel([RandomLoop(chance) for _ in range(LOOPS)], "unsigned" if dtype == "uint32" else "", step)
    ranges = choose_ranges(dtype, step, chance)
    trips = np.array([len(range(*bounds)) for bounds in ranges], np.int32)

    columns = [column.view(np.int32) for column in make_columns(ranges, (dtype,) * 3)]
    inputs = (*columns, trips, np.random.default_rng(0).integers(0, 1000, 16, np.int32))
    expected, actual = (np.zeros((len(ranges), LOOPS, OUTPUTS), np.int32) for _ in range(2))
    interpret(IRKernel("loops", text), (len(ranges),), *inputs, expected)
    expanded = transform(text, "--ttg-expand-schedules")
    assert "ttg.stage" not in expanded
    run(IRKernel("loops", expanded), (len(ranges),), *inputs, actual, num_warps=1)
    np.testing.assert_array_equal(actual, expected)
