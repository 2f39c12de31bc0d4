"""Conversions, reductions, scans and gathers in GPU IR whose layouts are random."""

import numpy as np
import pytest
import triton
import triton.language as tl
from gpu_ir import IR_TYPES, WARP_BITS, Program, random_bases, random_data

# One chip for each set of lane permutes.
pytestmark = pytest.mark.targets("gfx942", "gfx950", "gfx1100", "sm_80", "sm_90")


def stir_within_warps(rng, bases, lane_bits):
    """Bases that differ from the given ones by a few swaps, none of which involves a warp."""
    bases, places = list(bases), [*range(lane_bits), *range(lane_bits + WARP_BITS, len(bases))]
    for _ in range(rng.integers(1, 4)):
        first, second = rng.choice(places, 2)
        bases[first], bases[second] = bases[second], bases[first]
    if rng.integers(2):
        lane = rng.integers(lane_bits)
        bases.append(bases[lane])
        bases[lane] = 0
    return bases


@pytest.mark.parametrize("dtype", IR_TYPES)
def test_conversions(run, target, dtype):
    rng, program = np.random.default_rng(np.dtype(dtype).itemsize), Program(target, dtype)
    data = random_data(rng, dtype, 4096)
    for size in [16, 256, 512, 512, 1024, 1024, 1024, 4096]:
        source = random_bases(rng, size, program.lane_bits)
        loaded = program.load(source, [size])
        for goal in (random_bases(rng, size, program.lane_bits), stir_within_warps(rng, source, program.lane_bits)):
            types = f"{program.type(source, [size])} -> {program.type(goal, [size])}"
            program.expect(program.add(f"ttg.convert_layout {loaded} : {types}"), goal, data[:size])
    program.check(run, data)


def test_a_tensor_larger_than_shared_memory_converts_in_rounds(run, target):
    size = 32768 if target == "gfx950" else 16384
    program, bits = Program(target, np.int64), [1 << bit for bit in range(size.bit_length() - 1)]
    data = random_data(np.random.default_rng(0), np.int64, size)
    types = f"{program.type(bits[::-1], [size])} -> {program.type(bits, [size])}"
    program.expect(program.add(f"ttg.convert_layout {program.load(bits[::-1], [size])} : {types}"), bits, data)
    program.check(run, data)


@pytest.mark.parametrize("dtype", [np.int8, np.int64])
def test_reductions(run, target, dtype):
    rng, program = np.random.default_rng(1), Program(target, dtype)
    data, element = random_data(rng, dtype, 2048), IR_TYPES[dtype]
    for shape in [(2, 8), (16, 32), (32, 32), (2, 1024), (64, 4)]:
        bases = random_bases(rng, shape[0] * shape[1], program.lane_bits)
        loaded = program.load(bases, shape)
        for axis, kept in enumerate([[basis % shape[1] for basis in bases], [basis // shape[1] for basis in bases]]):
            total = program.add(f""""tt.reduce"({loaded}) <{{axis = {axis} : i32}}> ({{
                ^bb0(%a: {element}, %b: {element}):
                  %sum = arith.addi %a, %b : {element}
                  tt.reduce.return %sum : {element}
                }}) : ({program.type(bases, shape)}) -> {program.type(kept, [shape[1 - axis]])}""")
            program.expect(total, kept, data[: shape[0] * shape[1]].reshape(shape).sum(axis))
    program.check(run, data)


@pytest.mark.parametrize("reverse", [False, True])
def test_scans_keep_the_order_of_their_operands(run, target, reverse):
    rng, program = np.random.default_rng(2), Program(target, np.int32)
    data = random_data(rng, np.int32, 1024) | 1
    for shape, axis in [((4, 4), 1), ((1, 1024), 1), ((32, 16), 0), ((8, 128), 1), ((512, 2), 0)]:
        bases = random_bases(rng, shape[0] * shape[1], program.lane_bits)
        loaded, tensor, name = program.load(bases, shape), program.type(bases, shape), f"%scan{len(program.lines)}"
        # Composes the maps h -> x * h + x, which do not commute.
        program.lines.append(f"""{name}:2 = "tt.scan"({loaded}, {loaded})
            <{{axis = {axis} : i32, reverse = {str(reverse).lower()}}}> ({{
            ^bb0(%a1: i32, %b1: i32, %a2: i32, %b2: i32):
              %a = arith.muli %a1, %a2 : i32
              %scaled = arith.muli %b1, %a2 : i32
              %b = arith.addi %scaled, %b2 : i32
              tt.scan.return %a, %b : i32, i32
            }}) : ({tensor}, {tensor}) -> ({tensor}, {tensor})""")
        expected = data[: shape[0] * shape[1]].reshape(shape).copy()
        steps = np.moveaxis(expected, axis, 0)[:: -1 if reverse else 1]
        for step in range(1, len(steps)):
            steps[step] += steps[step] * steps[step - 1]
        program.expect(f"{name}#1", bases, expected)
    program.check(run, data)


@pytest.mark.parametrize(("operation", "reverse"), [("addi", False), ("addi", True), ("muli", False)])
def test_scans_with_an_identity(run, target, operation, reverse):
    rng, program = np.random.default_rng(4), Program(target, np.int32)
    data, step = random_data(rng, np.int32, 1024) | 1, -1 if reverse else 1
    accumulate = {"addi": np.cumsum, "muli": np.cumprod}[operation]
    for shape, axis in [((4, 4), 1), ((1, 1024), 1), ((32, 16), 0), ((8, 128), 1), ((512, 2), 0)]:
        bases = random_bases(rng, shape[0] * shape[1], program.lane_bits)
        loaded, tensor = program.load(bases, shape), program.type(bases, shape)
        scanned = program.add(f""""tt.scan"({loaded}) <{{axis = {axis} : i32, reverse = {str(reverse).lower()}}}> ({{
            ^bb0(%a: i32, %b: i32):
              %both = arith.{operation} %a, %b : i32
              tt.scan.return %both : i32
            }}) : ({tensor}) -> {tensor}""")
        steps = np.moveaxis(data[: shape[0] * shape[1]].reshape(shape), axis, 0)[::step]
        program.expect(scanned, bases, np.moveaxis(accumulate(steps, 0, np.int32)[::step], 0, axis))
    program.check(run, data)


def test_gathers(run, target):
    rng, program = np.random.default_rng(3), Program(target, np.int32)
    data = rng.integers(0, 16, 1024, np.int32)
    for source_shape, shape, axis in [((16, 32), (4, 32), 0), ((8, 16), (8, 128), 1)]:
        source, result = (
            random_bases(rng, rows * columns, program.lane_bits) for rows, columns in (source_shape, shape)
        )
        operands = f"{program.load(source, source_shape)}[{program.load(result, shape)}]"
        types = f"({program.type(source, source_shape)}, {program.type(result, shape)})"
        gathered = program.add(
            f"tt.gather {operands} {{axis = {axis} : i32}} : {types} -> {program.type(result, shape)}"
        )
        table, indices = (data[: rows * columns].reshape(rows, columns) for rows, columns in (source_shape, shape))
        program.expect(gathered, result, np.take_along_axis(table, indices, axis))
    program.check(run, data)


@triton.jit
def keep_first(a, b):
    return a


@triton.jit
def spread_any_element(x_ptr, out_ptr):
    cell = tl.arange(0, 16)[:, None] * 16 + tl.arange(0, 16)[None, :]
    chosen = tl.reduce(tl.load(x_ptr + cell), 1, keep_first)
    tl.store(out_ptr + cell, tl.broadcast_to(chosen[:, None], (16, 16)))


def test_all_copies_of_a_reduction_agree_when_its_order_matters(run):
    x, out = np.arange(256, dtype=np.int32).reshape(16, 16), np.zeros((16, 16), np.int32)
    run(spread_any_element, [1], x, out, num_warps=1)
    assert np.all(out == out[:, :1]) and np.all(out // 16 == x // 16)
