import triton
import triton.language as tl


class Config:
    def __init__(self):
        self.n = 100

    def pad(self):
        self.n = triton.next_power_of_2(self.n)


cfg = Config()
cfg.pad()
SCALE = cfg.n
C = tl.constexpr(SCALE)


@triton.jit
def k(o):
    tl.store(o, C)
