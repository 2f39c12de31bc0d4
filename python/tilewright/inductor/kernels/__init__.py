"""The Triton kernels of the products.

Their tiles are shaped for a CPU: large enough to pay for a program's set-up, and with addresses that the compiler can
read as views. Offsets have 64 bits.
"""
