# Each option reaches the kernel. Every check first finds the kernel's definition and its attribute group.

# DEFINE: %{compile} = tilewright compile %s --kernel=scale --signature='*fp32:16,fp32' -o -
# RUN: %{compile} --target=gfx942 --emit=llir | FileCheck %s --check-prefixes=KERNEL,DEFAULT \
# RUN:   --implicit-check-not=amdgpu-waves-per-eu
# RUN: %{compile} --target=gfx942 --emit=llir --waves-per-eu=0 | FileCheck %s --check-prefixes=KERNEL,DEFAULT \
# RUN:   --implicit-check-not=amdgpu-waves-per-eu
# RUN: %{compile} --target=gfx1100 --emit=llir --waves-per-eu=3 --num-warps=2 --allow-flush-denorm=true \
# RUN:   | FileCheck %s --check-prefixes=KERNEL,CHOSEN

# KERNEL: define amdgpu_kernel void @scale({{.*}}) #[[GROUP:[0-9]+]]
# KERNEL: attributes #[[GROUP]] =
# DEFAULT-SAME: "amdgpu-flat-work-group-size"="1,256"
# DEFAULT-SAME: "denormal-fp-math-f32"="ieee"
# CHOSEN-SAME: "amdgpu-flat-work-group-size"="1,64"
# CHOSEN-SAME: "amdgpu-waves-per-eu"="3, 3"
# CHOSEN-SAME: "denormal-fp-math-f32"="preserve-sign"

# RUN: echo '{"source": "%s", "kernel": "scale", "grid": [1], "options": {"waves_per_eu": 2}, "args": [' > %t.json
# RUN: echo '{"name": "x_ptr", "type": "*fp32", "shape": [256], "fill": 0},' >> %t.json
# RUN: echo '{"name": "factor", "type": "fp32", "value": 2}]}' >> %t.json
# RUN: tilewright compile %t.json --target=gfx950 --emit=llir -o - | FileCheck %s --check-prefixes=KERNEL,TWO
# RUN: tilewright compile %s --kernel=tuned --signature='*fp32' --target=gfx90a --emit=llir -o - \
# RUN:   | FileCheck %s --check-prefixes=TUNED,TWO
# TUNED: define amdgpu_kernel void @tuned({{.*}}) #[[GROUP:[0-9]+]]
# TUNED: attributes #[[GROUP]] =
# TWO-SAME: "amdgpu-waves-per-eu"="2, 2"

# RUN: not %{compile} --target=gfx942 --waves-per-eu=9 2>&1 | FileCheck %s --check-prefix=WAVES
# WAVES: error: waves_per_eu is 9, but at most 8 waves fit on a SIMD of gfx942
# RUN: not %{compile} --target=gfx942 --num-warps=32 2>&1 | FileCheck %s --check-prefix=WARPS
# WARPS: error: num_warps is 32, but a program on gfx942 has at most 16 warps

# RUN: %{compile} --target=gfx942 --emit=asm | FileCheck %s --check-prefix=FUSED
# FUSED: {{^}}scale:
# FUSED: v_fma
# RUN: %{compile} --target=gfx942 --emit=asm --enable-fp-fusion=false \
# RUN:   | FileCheck %s --check-prefix=SEPARATE --implicit-check-not=v_fma
# SEPARATE: {{^}}scale:
# SEPARATE: v_mul_f32
# SEPARATE: v_add_f32

# DEFINE: %{gemm} = tilewright compile %S/../../../bench/gpu/kernels/gemm-bf16-nt.json --target=gfx942 --emit=asm -o -
# RUN: %{gemm} --matrix-instr-nonkdim=16 | FileCheck %s --check-prefix=SIDE -DSHAPE=16x16x16
# RUN: %{gemm} --matrix-instr-nonkdim=32 --kpack=2 | FileCheck %s --check-prefix=SIDE -DSHAPE=32x32x8
# SIDE: {{^}}gemm:
# SIDE: ds_read_b128
# SIDE: v_mfma_f32_[[SHAPE]]_bf16

import triton
import triton.language as tl


@triton.jit
def scale(x_ptr, factor):
    pointers = x_ptr + tl.arange(0, 256)
    tl.store(pointers, tl.load(pointers) * factor + 1)


@triton.autotune([triton.Config({"BLOCK": 64, "waves_per_eu": 2})], key=[])
@triton.jit
def tuned(x_ptr, BLOCK: tl.constexpr):
    tl.store(x_ptr + tl.arange(0, BLOCK), 1.0)
