"""AMD inline assembly with two results, on pairs of halves. Other targets refuse it with a message."""

import triton
import triton.language as tl


@triton.jit
def sum_and_product(a_ptr, b_ptr, sum_ptr, product_ptr, B: tl.constexpr):
    i = tl.arange(0, B)
    total, product = tl.inline_asm_elementwise(
        "v_pk_add_f16 $0, $2, $3\nv_pk_mul_f16 $1, $2, $3",
        "=&v,=&v,v,v",
        [tl.load(a_ptr + i), tl.load(b_ptr + i)],
        dtype=(tl.float16, tl.float16),
        is_pure=True,
        pack=2,
    )
    tl.store(sum_ptr + i, total)
    tl.store(product_ptr + i, product)
