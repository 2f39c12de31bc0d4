"""Writes kernels in GPU IR, with layouts of the test's choice."""

import numpy as np
from launcher import IRKernel

WARP_BITS = 2
IR_TYPES = {np.int8: "i8", np.int16: "i16", np.int32: "i32", np.int64: "i64"}


def count_lane_bits(target):
    return 6 if target.startswith("gfx9") else 5


def random_bases(rng, size, lane_bits):
    """Random bases, as element indices: those of the lanes and warps, some of them copies, and then the registers."""
    bits = [1 << bit for bit in range(size.bit_length() - 1)]
    copies = max(lane_bits + WARP_BITS - len(bits), rng.integers(3))
    bases = rng.permutation(bits).tolist()
    threads = bases[: lane_bits + WARP_BITS - copies] + [0] * copies
    return rng.permutation(threads).tolist() + [bit for bit in bases if bit not in threads]


class Program:
    """Builds a kernel that reads tensors from %in and writes each result after the previous one in %out."""

    def __init__(self, target, dtype):
        self.lane_bits, self.dtype, self.element = count_lane_bits(target), dtype, IR_TYPES[dtype]
        self.lines, self.expected = [], []
        # A kernel with a buffer is compiled as it stands, so no pass tidies its layouts away.
        plain = "#ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>"
        self.add(f"ttg.local_alloc : () -> !ttg.memdesc<4xi32, {plain}, #ttg.shared_memory, mutable>")

    def layout(self, bases, shape):
        def spell(part):
            return [[int(coordinate) for coordinate in np.unravel_index(basis, shape)] for basis in part]

        lanes, threads = self.lane_bits, self.lane_bits + WARP_BITS
        registers = [basis for basis in bases[threads:] if basis]
        parts = f"register = {spell(registers)}, lane = {spell(bases[:lanes])}, warp = {spell(bases[lanes:threads])}"
        return f"#ttg.linear<{{{parts}, block = []}}>"

    def type(self, bases, shape, element=None):
        return f"tensor<{'x'.join(map(str, shape))}x{element or self.element}, {self.layout(bases, shape)}>"

    def add(self, text):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def pointers(self, base, start, bases, shape):
        size, pointer = int(np.prod(shape)), f"!tt.ptr<{self.element}>"
        flat, indices = self.type(bases, [size], "i32"), self.type(bases, shape, "i32")
        index = self.add(f"tt.make_range {{start = {start} : i32, end = {start + size} : i32}} : {flat}")
        index = self.add(f"tt.reshape {index} : {flat} -> {indices}")
        pointers = self.type(bases, shape, pointer)
        splat = self.add(f"tt.splat {base} : {pointer} -> {pointers}")
        return f"{self.add(f'tt.addptr {splat}, {index} : {pointers}, {indices}')}", pointers

    def load(self, bases, shape):
        return self.add("tt.load {} : {}".format(*self.pointers("%in", 0, bases, shape)))

    def expect(self, value, bases, expected):
        start = sum(part.size for part in self.expected)
        pointers, pointer_type = self.pointers("%out", start, bases, expected.shape)
        self.lines.append(f"tt.store {pointers}, {value} : {pointer_type}")
        self.expected.append(expected.astype(self.dtype).ravel())

    def check(self, run, data, n=0):
        pointer, body = f"!tt.ptr<{self.element}> {{tt.divisibility = 16 : i32}}", "\n".join(self.lines)
        workgroup = f'"ttg.num-warps" = {1 << WARP_BITS} : i32, "ttg.threads-per-warp" = {1 << self.lane_bits} : i32'
        function = f"tt.func public @kernel(%in: {pointer}, %out: {pointer}, %n: i32) {{\n{body}\ntt.return\n}}"
        expected = np.concatenate(self.expected)
        out = np.zeros_like(expected)
        run(IRKernel("kernel", f"module attributes {{{workgroup}}} {{\n{function}\n}}"), [1], data, out, n)
        np.testing.assert_array_equal(out, expected)


def random_data(rng, dtype, size):
    return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, size, dtype)
