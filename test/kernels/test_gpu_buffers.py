"""Buffers in shared memory as values: their views, and their ways through selects, branches and loops.

Each access has a random layout of its own, so nearly every element changes warp and needs its barriers. A NumPy view
follows each buffer and gives the expected values.
"""

from dataclasses import dataclass, replace

import numpy as np
import pytest
from gpu_ir import IR_TYPES, Program, random_bases, random_data
from launcher import IRKernel, LaunchError

pytestmark = pytest.mark.targets("gfx942", "gfx950", "gfx1100", "sm_80", "sm_90")
TOKEN = "!ttg.async.token"
PADDINGS = ["", "16:+4", "2:+1, 64:+16"]


def spell(shape):
    return "x".join(map(str, shape))


@dataclass
class Buffer:
    name: str
    data: np.ndarray
    # The shape that a slice is taken from, and the coordinates at each bit of an offset.
    whole: tuple
    offsets: np.ndarray
    padding: str

    @property
    def type(self):
        bases = f"{{offset = {self.offsets.tolist()}}}"
        layout = f"padded_shared<[{self.padding}] {bases}>" if self.padding else f"shared_linear<{bases}>"
        tensor = f"{spell(self.data.shape)}x{IR_TYPES[self.data.dtype.type]}"
        return f"!ttg.memdesc<{tensor}, #ttg.{layout}, #ttg.shared_memory, mutable, {spell(self.whole)}>"


def join_names(buffers):
    return ", ".join(buffer.name for buffer in buffers)


class BufferProgram(Program):
    def __init__(self, target, dtype=np.int32, padding="", seed=0):
        super().__init__(target, dtype)
        self.rng, self.padding = np.random.default_rng(seed), padding
        self.data, self.used = random_data(self.rng, dtype, 1 << 16), 0

    def run(self, run, n=0):
        self.check(run, self.data, n)

    def constant(self, value):
        return self.add(f"arith.constant {value} : i32")

    def n_is_over(self, value):
        return self.add(f"arith.cmpi sgt, %n, {self.constant(value)} : i32")

    def choose_bases(self, shape):
        """Half of all layouts keep the lowest bits in registers, so that their accesses can be vectors."""
        size = int(np.prod(shape))
        if size < 64 or self.rng.integers(2):
            return random_bases(self.rng, size, self.lane_bits)
        return [8 * basis for basis in random_bases(self.rng, size // 8, self.lane_bits)] + [1, 2, 4]

    def take_input(self, shape):
        """Pointers to a new part of the input, their type, their bases and the values there."""
        start, bases = self.used, self.choose_bases(shape)
        self.used += int(np.prod(shape))
        return *self.pointers("%in", start, bases, shape), bases, self.data[start : self.used].reshape(shape)

    def allocate(self, shape, slots=None):
        """Rows are swizzled, in vectors of eight elements."""
        bits = [1 << bit for bit in range(int(np.prod(shape)).bit_length() - 1)]
        bits = [bit ^ (bit >> 2 if bit >= 32 else 0) for bit in bits]
        whole = (slots, *shape) if slots else shape
        offsets = np.transpose(np.unravel_index(bits, shape))
        buffer = Buffer("", np.zeros(whole, self.dtype), whole, offsets, self.padding)
        return replace(buffer, name=self.add(f"ttg.local_alloc : () -> {buffer.type}"))

    def fill(self, buffer):
        pointers, pointer_type, bases, values = self.take_input(buffer.data.shape)
        tile = self.add(f"tt.load {pointers} : {pointer_type}")
        self.lines.append(f"ttg.local_store {tile}, {buffer.name} : {self.type(bases, values.shape)} -> {buffer.type}")
        buffer.data[...] = values
        return buffer

    def filled(self, shape=(16, 32)):
        return self.fill(self.allocate(shape))

    def copy(self, buffer):
        pointers, pointer_type, _, buffer.data[...] = self.take_input(buffer.data.shape)
        return self.add(f"ttg.async_copy_global_to_local {pointers}, {buffer.name} : {pointer_type} -> {buffer.type}")

    def read(self, buffer, bases):
        return self.add(f"ttg.local_load {buffer.name} : {buffer.type} -> {self.type(bases, buffer.data.shape)}")

    def expect_contents(self, *buffers):
        for buffer in buffers:
            bases = self.choose_bases(buffer.data.shape)
            self.expect(self.read(buffer, bases), bases, buffer.data)

    def move(self, source, destination):
        bases = self.choose_bases(source.data.shape)
        types = f"{self.type(bases, source.data.shape)} -> {destination.type}"
        self.lines.append(f"ttg.local_store {self.read(source, bases)}, {destination.name} : {types}")

    def view(self, source, operation, syntax="", **changes):
        result = replace(source, **changes)
        text = f"ttg.memdesc_{operation} {source.name}{syntax} : {source.type} -> {result.type}"
        return replace(result, name=self.add(text))

    def index(self, ring, position, name=None):
        name = name or self.constant(position)
        return self.view(ring, "index", f"[{name}]", data=ring.data[position], whole=ring.whole[1:])

    def slice(self, buffer, starts, shape, names=None):
        data = buffer.data[tuple(slice(start, start + extent) for start, extent in zip(starts, shape, strict=True))]
        return self.view(buffer, "subslice", f"[{names or ', '.join(map(str, starts))}]", data=data)

    def transpose(self, buffer, order):
        whole, offsets = tuple(np.take(buffer.whole, order)), buffer.offsets[:, order]
        syntax = f" {{order = array<i32: {', '.join(map(str, order))}>}}"
        return self.view(buffer, "trans", syntax, data=buffer.data.transpose(order), whole=whole, offsets=offsets)

    def reshape(self, buffer, shape):
        offsets = np.transpose(np.unravel_index(np.ravel_multi_index(buffer.offsets.T, buffer.whole), shape))
        return self.view(buffer, "reshape", data=buffer.data.reshape(shape), whole=shape, offsets=offsets)

    def open(self, text, results=1):
        """Starts an operation with a region, and returns the names of its results."""
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name}:{results} = {text} {{")
        return [f"{name}#{index}" for index in range(results)]

    def yield_buffers(self, *buffers):
        self.lines.append(f"scf.yield {join_names(buffers)} : {', '.join(buffer.type for buffer in buffers)}\n}}")

    def open_loop(self, initial, types, bounds=None):
        """A loop of n trips, with the counter %i, that carries %x0, %x1 and so on."""
        bounds = bounds or f"{self.constant(0)} to %n step {self.constant(1)}"
        carried = ", ".join(f"%x{index} = {name}" for index, name in enumerate(initial))
        return self.open(f"scf.for %i = {bounds} iter_args({carried}) -> ({', '.join(types)}) : i32", len(types))

    def overwrite_free_memory(self):
        """Whatever the allocator takes for dead is lost here."""
        self.expect_contents(*[self.filled() for _ in range(3)])


CHOICE_OF_TWO = """
#line = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [64], warpsPerCTA = [1], order = [0]}>
#plain = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>
!tile = tensor<64xi32, #line>
!pointers = tensor<64x!tt.ptr<i32>, #line>
!buffer = !ttg.memdesc<64xi32, #plain, #ttg.shared_memory, mutable>
module attributes {"ttg.num-warps" = 1 : i32, "ttg.threads-per-warp" = 64 : i32} {
  tt.func public @kernel(%out: !tt.ptr<i32>, %n: i32) {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %tens = arith.constant dense<10> : !tile
    %twenties = arith.constant dense<20> : !tile
    %sevens = arith.constant dense<7> : !tile
    %a = ttg.local_alloc %tens : (!tile) -> !buffer
    %b = ttg.local_alloc %twenties : (!tile) -> !buffer
    CHOICE
    %later = ttg.local_alloc %sevens : (!tile) -> !buffer
    %x = ttg.local_load %chosen : !buffer -> !tile
    %y = ttg.local_load %later : !buffer -> !tile
    %sum = arith.addi %x, %y : !tile
    %range = tt.make_range {start = 0 : i32, end = 64 : i32} : !tile
    %base = tt.splat %out : !tt.ptr<i32> -> !pointers
    %pointers = tt.addptr %base, %range : !pointers, !tile
    tt.store %pointers, %sum : !pointers
    tt.return
  }
}
"""
CHOICES = {
    "selected": """%pick = arith.cmpi sgt, %n, %c0 : i32
        %chosen = arith.select %pick, %a, %b : !buffer""",
    "swapped": """%chosen, %other = scf.for %i = %c0 to %n step %c1
            iter_args(%front = %a, %back = %b) -> (!buffer, !buffer) : i32 {
          scf.yield %back, %front : !buffer, !buffer
        }""",
}


@pytest.mark.targets("gfx90a", "gfx942", "gfx950")
@pytest.mark.parametrize("choice", CHOICES)
def test_a_later_buffer_leaves_the_chosen_one_alone(run, choice):
    out = np.zeros(64, np.int32)
    run(IRKernel("kernel", CHOICE_OF_TWO.replace("CHOICE", CHOICES[choice])), [1], out, 2)
    np.testing.assert_array_equal(out, 17)


@pytest.mark.parametrize("padding", PADDINGS)
@pytest.mark.parametrize("dtype", [np.int8, np.int16, np.int64])
def test_views_of_views(run, target, dtype, padding):
    program = BufferProgram(target, dtype, padding, seed=np.dtype(dtype).itemsize)
    tile = program.filled((32, 32))
    half = program.slice(tile, (0, 16), (32, 16))
    corner = program.slice(program.transpose(half, (1, 0)), (12, 16), (4, 16))
    cube = program.transpose(program.reshape(tile, (4, 16, 16)), (2, 0, 1))
    column = program.slice(cube, (5, 0, 8), (1, 4, 8))
    program.expect_contents(half, corner, cube, column)
    for part in (corner, column, program.slice(tile, (8, 4), (8, 2))):
        program.fill(part)
        program.expect_contents(tile)
    program.run(run)


@pytest.mark.parametrize("padding", PADDINGS)
def test_slices_and_slots_chosen_at_run_time(run, target, padding):
    program = BufferProgram(target, np.int16, padding)
    ring = program.allocate((16, 32), slots=5)
    slots = [program.fill(program.index(ring, slot)) for slot in range(5)]
    column = program.add(f"arith.muli %n, {program.constant(8)} : i32")
    program.fill(program.slice(program.index(ring, 3, "%n"), (8, 24), (8, 8), f"8, {column}"))
    tail = program.slice(ring, (3, 0, 16), (2, 16, 16), "%n, 0, 16")
    program.fill(program.index(tail, 1))
    program.expect_contents(*slots)
    program.run(run, 3)


@pytest.mark.parametrize("n", [0, 1])
def test_select(run, target, n):
    program = BufferProgram(target)
    pair = [program.filled(), program.filled()]
    name = program.add(f"arith.select {program.n_is_over(0)}, {join_names(pair[::-1])} : {pair[0].type}")
    program.overwrite_free_memory()
    program.expect_contents(replace(pair[n], name=name))
    program.run(run, n)


@pytest.mark.parametrize("n", [0, 1])
def test_a_store_through_a_selected_slice_is_seen_in_its_buffer(run, target, n):
    program = BufferProgram(target, padding="16:+4")
    pair = [program.filled(), program.filled()]
    parts = [program.slice(pair[0], (8, 0), (8, 16)), program.slice(pair[1], (0, 16), (8, 16))]
    name = program.add(f"arith.select {program.n_is_over(0)}, {join_names(parts[::-1])} : {parts[0].type}")
    program.expect_contents(*pair)
    program.fill(replace(parts[n], name=name))
    program.expect_contents(*pair)
    program.run(run, n)


@pytest.mark.parametrize("n", [0, 1])
def test_a_buffer_outlives_the_branch_that_allocates_it(run, target, n):
    program = BufferProgram(target)
    parts = [program.slice(program.filled(), (8, 0), (8, 16))]
    (name,) = program.open(f"scf.if {program.n_is_over(0)} -> ({parts[0].type})")
    parts.append(program.slice(program.filled(), (0, 16), (8, 16)))
    program.yield_buffers(parts[1])
    program.lines.append("else {")
    program.yield_buffers(parts[0])
    program.overwrite_free_memory()
    program.expect_contents(replace(parts[n], name=name))
    program.run(run, n)


def swap_and_move(program, first, second):
    """The body of a loop that moves the top of one buffer to the bottom of the other, and then swaps the two."""
    first, second = replace(first, name="%x0"), replace(second, name="%x1")
    program.move(program.slice(first, (0, 0), (8, 32)), program.slice(second, (8, 0), (8, 32)))
    program.move(program.slice(first, (8, 0), (8, 32)), program.slice(first, (0, 0), (8, 32)))
    return second, first


def expect_swapped(program, first, second, names, trips):
    for _ in range(trips):
        second.data[8:] = first.data[:8]
        first.data[:8] = first.data[8:]
        first, second = second, first
    program.overwrite_free_memory()
    program.expect_contents(replace(first, name=names[0]), replace(second, name=names[1]))


@pytest.mark.parametrize("n", [0, 1, 2, 3])
def test_buffers_swap_in_a_for_loop(run, target, n):
    program = BufferProgram(target)
    first, second = program.filled(), program.filled()
    names = program.open_loop([first.name, second.name], [first.type] * 2)
    program.yield_buffers(*swap_and_move(program, first, second))
    expect_swapped(program, first, second, names, n)
    program.run(run, n)


def test_buffers_swap_in_a_loop_whose_bounds_are_far_apart(run, target):
    program = BufferProgram(target)
    first, second = program.filled(), program.filled()
    bounds = "{} to {} step {}".format(*map(program.constant, [-(2**31), 2**30, 2**30]))
    names = program.open_loop([first.name, second.name], [first.type] * 2, bounds)
    program.yield_buffers(*swap_and_move(program, first, second))
    expect_swapped(program, first, second, names, 3)
    program.run(run)


@pytest.mark.parametrize("n", [0, 3])
def test_slices_swap_in_a_while_loop(run, target, n):
    program = BufferProgram(target)
    first, second = (program.slice(program.filled((32, 32)), (row, 0), (16, 32)) for row in (16, 0))
    types, one = f"{first.type}, {first.type}, i32", program.constant(1)
    initial = f"%a = {first.name}, %b = {second.name}, %count = {program.constant(0)}"
    names = program.open(f"scf.while ({initial}) : ({types}) -> ({types})", 3)
    goes_on = program.add("arith.cmpi slt, %count, %n : i32")
    program.lines.append(f"scf.condition({goes_on}) %a, %b, %count : {types}\n}} do {{")
    program.lines.append(f"^body(%x0: {first.type}, %x1: {first.type}, %i: i32):")
    swapped = join_names(swap_and_move(program, first, second))
    program.lines.append(f"scf.yield {swapped}, {program.add(f'arith.addi %i, {one} : i32')} : {types}\n}}")
    expect_swapped(program, first, second, names, n)
    program.run(run, n)


@pytest.mark.parametrize("n", [0, 2, 7])
def test_a_ring_indexed_by_the_loop_counter(run, target, n):
    program = BufferProgram(target, padding="64:+16")
    ring = program.allocate((32, 32), slots=3)
    slots = [program.fill(program.index(ring, slot)) for slot in range(3)]
    program.open_loop([program.constant(0)], ["i32"])
    following = program.add(f"arith.addi %i, {program.constant(1)} : i32")
    following = program.add(f"arith.remsi {following}, {program.constant(3)} : i32")
    source = program.transpose(program.index(ring, 0, "%x0"), (1, 0))
    destination = program.index(ring, 0, following)
    program.move(program.slice(source, (0, 0), (16, 32)), program.slice(destination, (16, 0), (16, 32)))
    program.lines.append(f"scf.yield {following} : i32\n}}")
    for trip in range(n):
        ring.data[(trip + 1) % 3, 16:] = ring.data[trip % 3].T[:16]
    program.expect_contents(*slots)
    program.run(run, n)


@pytest.mark.parametrize("padding", PADDINGS)
@pytest.mark.parametrize("n", [0, 3])
def test_copies_into_views_with_tokens_that_a_loop_carries(run, target, n, padding):
    program = BufferProgram(target, np.int16, padding)
    ring = program.allocate((32, 32), slots=2)
    slots = [program.fill(program.index(ring, slot)) for slot in range(2)]
    parts = [program.slice(slots[0], (16, 0), (16, 32)), program.transpose(slots[1], (1, 0))]
    groups = [program.add(f"ttg.async_commit_group tokens {program.copy(part)}") for part in parts]
    groups = program.open_loop(groups, [TOKEN] * 2)
    program.lines.append(f"scf.yield %x1, %x0 : {TOKEN}, {TOKEN}\n}}")
    chosen = program.add(f"arith.select {program.n_is_over(0)}, {groups[0]}, {groups[1]} : {TOKEN}")
    program.overwrite_free_memory()
    program.add(f"ttg.async_wait {chosen}")
    program.expect_contents(*slots)
    program.run(run, n)


def test_a_buffer_of_an_earlier_trip_is_refused(run, target):
    program = BufferProgram(target)
    first = program.filled()
    program.open_loop([first.name], [first.type])
    new = program.filled()
    program.expect_contents(replace(first, name="%x0"))
    program.yield_buffers(new)
    with pytest.raises(LaunchError, match="allocate a ring before the loop"):
        program.run(run)


@pytest.mark.parametrize("n", [0, 3])
def test_a_loop_replaces_the_buffer_that_it_has_read(run, target, n):
    program = BufferProgram(target)
    result, first = program.filled(), program.filled()
    (name,) = program.open_loop([first.name], [first.type])
    program.move(replace(first, name="%x0"), result)
    new = program.filled()
    program.yield_buffers(new)
    if n:
        result.data[...] = new.data
    program.overwrite_free_memory()
    program.expect_contents(result, replace(new if n else first, name=name))
    program.run(run, n)
