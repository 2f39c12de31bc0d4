#include "backends/riscv/CostModel/Demand.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <gmock/gmock.h>

using namespace tilewright::riscv;

namespace {

struct Measurement {
  const char *mnemonic;
  uint32_t word;
  unsigned elementBits;
  unsigned lmul;
  /// On the X60, the X100 and the A100.
  std::array<double, 3> cycles;
};

/// From Olaf Bernstein's rvv-bench-results, with vl = VLMAX. Most are not the
/// forms from which the cores' tables were taken.
constexpr Measurement kMeasurements[] = {
    {"vadd.vv", 0x030c0457, 32, 2, {2, 2, 4}},
    {"vmin.vx", 0x1702c457, 8, 8, {8, 8, 16}},
    {"vand.vv", 0x270c0457, 32, 2, {4, 2, 4}},
    {"vmerge.vvm", 0x5d0c0457, 32, 2, {4, 2, 4}},
    {"vsll.vi", 0x9706b457, 32, 2, {4, 4, 4}},
    {"vzext.vf2", 0x4b032457, 32, 4, {8, 8, 8}},
    {"vmul.vv", 0x970c2457, 16, 4, {4, 4, 8}},
    {"vmacc.vx", 0xb702e457, 32, 2, {2, 2, 8}},
    {"vmul.vv", 0x970c2457, 64, 2, {8, 8, 32}},
    {"vwmacc.vv", 0xf7882457, 8, 2, {4, 4, 8}},
    {"vnsra.wi", 0xb706b457, 16, 2, {8, 8, 8}},
    {"vdivu.vv", 0x830c2457, 32, 2, {43.97, 41.88, 176.94}},
    {"vmslt.vx", 0x6f02c457, 32, 4, {8, 5, 9}},
    {"vredmax.vs", 0x1f0c2457, 32, 4, {9.5, 5.5, 33.5}},
    {"vwredsum.vs", 0xc70c0457, 16, 2, {4, 2, 16}},
    {"vmand.mm", 0x670c2457, 32, 4, {1, 1, 1}},
    {"vid.v", 0x5208a457, 32, 4, {8, 8, 32}},
    {"vslide1down.vx", 0x3f02e457, 32, 2, {5, 5, 17}},
    {"vrgather.vv", 0x330c0457, 32, 2, {16, 8, 256.26}},
    {"vcompress.vm", 0x5f0c2457, 32, 2, {10, 10, 136.13}},
    {"vmv4r.v", 0x9f01b457, 32, 4, {8, 4, 8}},
    {"vfmacc.vf", 0xb3005457, 32, 2, {2, 2, 4}},
    {"vfadd.vv", 0x030c1457, 32, 8, {8, 8, 16}},
    {"vfmul.vv", 0x930c1457, 32, 2, {2, 2, 4}},
    {"vfmax.vv", 0x1b0c1457, 32, 2, {2, 2, 4}},
    {"vfadd.vv", 0x010c1457, 32, 4, {8, 4, 8}}, // Masked.
    {"vfmv.v.f", 0x5e005457, 32, 2, {4, 4, 4}},
    {"vfcvt.x.f.v", 0x4b009457, 32, 2, {4, 4, 4}},
    {"vfwmacc.vv", 0xf3881457, 32, 2, {4, 4, 16}},
    {"vfwcvt.f.f.v", 0x4b061457, 32, 1, {4, 4, 8}},
    {"vfdiv.vv", 0x830c1457, 32, 2, {76.54, 72.59, 307.32}},
    {"vfdiv.vf", 0x83005457, 32, 4, {112.16, 96.44, 450.03}},
    {"vfsqrt.v", 0x4f001457, 32, 2, {68.51, 70.41, 270.73}},
    {"vfredusum.vs", 0x070c1457, 32, 2, {11, 11, 26}},
    {"vfredosum.vs", 0x0f0c1457, 32, 4, {48.01, 48, 192.22}},
    {"vle32.v", 0x0202e407, 32, 2, {4.35, 2.81, 4.48}},
    {"vle16.v", 0x0202d407, 32, 4, {4.63, 2.81, 4.66}},
    {"vle8.v", 0x02028407, 8, 4, {8.56, 5.86, 8.39}},
    {"vse32.v", 0x0202e427, 32, 4, {8.51, 9.8, 9.1}},
    {"vlse32.v", 0x0bc3e407, 32, 2, {16, 9, 80.04}},
    {"vsse16.v", 0x0bc3d427, 16, 2, {32, 32.95, 128.12}},
    {"vlseg2e32.v", 0x2202e407, 32, 4, {48.58, 28.34, 192.66}},
    {"vlseg4e8.v", 0x62028407, 8, 1, {24.72, 11.22, 96.59}},
    {"vlseg8e32.v", 0xe202e407, 32, 1, {64.06, 63.15, 263.28}},
    {"vsseg2e16.v", 0x2202d427, 16, 2, {12, 16, 48.01}},
    {"vsseg3e32.v", 0x4202e427, 32, 1, {12, 14, 48}},
};

VectorState chooseState(unsigned elementBits, unsigned lmul) {
  return {llvm::Log2_32(elementBits / 8) << 3 | llvm::Log2_32(lmul)};
}

Demand getDemandOn(const Core &core, uint32_t word, unsigned bits = 32,
                   unsigned lmul = 1) {
  return getDemand(decode(word), chooseState(bits, lmul), {core});
}

constexpr Register vector(unsigned number) {
  return kFirstVectorRegister + number;
}

} // namespace

TEST(Demand, IsWithinAnEighthOfThePublishedThroughputs) {
  for (const auto &[mnemonic, word, bits, lmul, cycles] : kMeasurements) {
    ASSERT_EQ(decode(word).mnemonic, mnemonic);
    for (auto [core, measured] : llvm::zip_equal(getCores(), cycles))
      EXPECT_NEAR(getDemandOn(core, word, bits, lmul).timing.cycles, measured,
                  measured / 8)
          << mnemonic << " on " << core.name.str();
  }
}

TEST(Demand, GivesVmadotItsPublishedPeak) {
  constexpr uint32_t kVmadot = 0xe210342b;
  constexpr uint32_t kVfmacc = 0xb2c55457;
  // From pigirons/cpufp: the rates of both instructions on one core, and the
  // operations in a vmadot.
  constexpr std::array<double, 3> kPeaks[] = {{511.53, 31.968, 2 * 4 * 8 * 4},
                                              {613.46, 38.343, 2 * 4 * 8 * 4},
                                              {4084.9, 63.835, 2 * 8 * 16 * 8}};
  for (auto [core, peaks] : llvm::zip_equal(getCores(), kPeaks)) {
    auto [gops, gflops, operations] = peaks;
    double matrix = operations / getDemandOn(core, kVmadot, 8).timing.cycles;
    double fma =
        2.0 * core.vlen / 32 / getDemandOn(core, kVfmacc).timing.cycles;
    EXPECT_NEAR(matrix / fma, gops / gflops, 0.1) << core.name.str();
  }
}

TEST(Demand, KeepsTheDataPathsAtAnotherVectorLength) {
  const Core &core = getCore("spacemit-x60");
  Instruction vfmacc = decode(0xb2c55457);
  EXPECT_EQ(getDemand(vfmacc, chooseState(32, 4), {core, 128}).timing.cycles,
            2);
  EXPECT_EQ(getDemand(vfmacc, chooseState(32, 8), {core, 1024}).timing.cycles,
            32);
}

TEST(Demand, NamesEveryRegisterOfAGroup) {
  using testing::ElementsAre;
  using testing::IsSupersetOf;
  const Core &core = getCore("spacemit-x60");
  // vfwmacc.vv v8, v16, v24
  EXPECT_THAT(getDemandOn(core, 0xf3881457, 16, 1).writes,
              ElementsAre(vector(8), vector(9)));
  // vfredusum.vs v8, v16, v24
  EXPECT_THAT(getDemandOn(core, 0x070c1457, 32, 8).writes,
              ElementsAre(vector(8)));
  // vsseg2e32.v v8, (t0)
  EXPECT_THAT(getDemandOn(core, 0x2202e427, 32, 2).reads,
              IsSupersetOf({vector(8), vector(9), vector(10), vector(11)}));
}
