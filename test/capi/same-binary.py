# The C API and the command line give the same bytes, and options mean the same to both.

# RUN: clang %c_flags -I%S/../.. %S/Inputs/write-binary.c -L%build/lib -ltilewright -Wl,-rpath,%build/lib -o %t.api

# DEFINE: %{target} =
# DEFINE: %{options} =
# DEFINE: %{flags} =
# DEFINE: %{api} = %t.api %{target} %s '*fp16:16:r32,*fp32:16:r32,i32' BLOCK=32
# DEFINE: %{tool} = tilewright compile %s --target=%{target} --signature='*fp16:16:r32,*fp32:16:r32,i32' -DBLOCK=32
# DEFINE: %{check} = %{api} > %t.default && %{tool} -o - | cmp - %t.default \
# DEFINE:   && %{api} %{options} > %t.chosen && %{tool} %{flags} -o - | cmp - %t.chosen \
# DEFINE:   && not cmp -s %t.default %t.chosen

# The config's waves_per_eu must reach the code by both routes, and be ignored on the other targets.
# REDEFINE: %{target} = gfx942
# REDEFINE: %{options} = num_warps=1 matrix_instr_nonkdim=16
# REDEFINE: %{flags} = --num-warps=1 --matrix-instr-nonkdim=16
# RUN: %{check}

# REDEFINE: %{target} = sm_90
# REDEFINE: %{options} = num_warps=2
# REDEFINE: %{flags} = --num-warps=2
# RUN: %{check}

# REDEFINE: %{target} = riscv64-rvv
# REDEFINE: %{options} = cpu=spacemit-x60
# REDEFINE: %{flags} = --cpu=spacemit-x60
# RUN: %{check}

# REDEFINE: %{target} = host
# REDEFINE: %{options} = debug=True
# REDEFINE: %{flags} = --debug
# RUN: %{check}

# RUN: %{api} kpack=2 2>&1 > %t.ignored | FileCheck %s --check-prefix=UNUSED
# RUN: cmp %t.default %t.ignored
# UNUSED: warning: 'kpack' has no effect: it is not an option of host
# RUN: not %{api} kpak=2 2>&1 | FileCheck %s --check-prefix=NAME
# NAME: unknown option 'kpak'; did you mean 'kpack'?
# RUN: not %{api} kpack=3 2>&1 | FileCheck %s --check-prefix=VALUE
# VALUE: kpack must be 1 or 2, but is 3

import triton
import triton.language as tl


@triton.autotune([triton.Config({"waves_per_eu": 2})], key=[])
@triton.jit
def sum_of_squares(x_ptr, out_ptr, count, BLOCK: tl.constexpr):
    tl.device_assert(count > 0, "there is nothing to add")
    offsets = tl.arange(0, BLOCK)[:, None] * BLOCK + tl.arange(0, BLOCK)[None, :]
    total = tl.zeros((BLOCK, BLOCK), tl.float32)
    for index in range(count):
        x = tl.load(x_ptr + index * BLOCK * BLOCK + offsets)
        total += tl.dot(x, x)
    tl.store(out_ptr + offsets, total)
