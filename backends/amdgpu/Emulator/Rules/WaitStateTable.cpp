// From the ISA manuals: "Manually Inserted Wait States" and "Dependency
// Resolution" for CDNA 2, 3 and 4, and the WMMA chapters for RDNA 3 and 4. A
// rule from elsewhere says so. Left out are the rules for what the emulator
// cannot run, such as VSKIP, traps and sparse matrices.
#include "backends/amdgpu/Emulator/Rules/WaitStateTable.h"

namespace tilewright::amdgpu::emulator {

llvm::ArrayRef<WaitStateRule> allWaitStateRules() {
  using namespace role;
  using enum OperandGroup;
  using enum WaitStateRule::Condition;
  using Side = WaitStateRule::Side;
  constexpr uint8_t kCdna2 = 1U << unsigned(Manual::Cdna2);
  constexpr uint8_t kCdna3 = 1U << unsigned(Manual::Cdna3);
  constexpr uint8_t kCdna4 = 1U << unsigned(Manual::Cdna4);
  constexpr uint8_t kRdna3 = 1U << unsigned(Manual::Rdna3);
  constexpr uint8_t kRdna4 = 1U << unsigned(Manual::Rdna4);
  constexpr uint8_t kCdna23 = kCdna2 | kCdna3;
  constexpr uint8_t kCdna34 = kCdna3 | kCdna4;
  constexpr uint8_t kCdna = kCdna2 | kCdna34;
  constexpr uint8_t kRdna = kRdna3 | kRdna4;

  constexpr Side kWritesScalar = {kVectorAlu, ScalarResults};
  constexpr Side kWritesVector = {kVectorAlu, VectorResults};
  constexpr Side kOverwrites = {kVectorAlu | kMatrix, VectorResults};
  constexpr Side kReadsFactor = {kMatrix, Factors};
  constexpr Side kUsesInAlu = {kVectorAlu, Vectors};
  constexpr Side kSendsToMemory = {kMemory, VectorSources};
  constexpr Side kDotResult = {kDot, VectorResults};
  constexpr Side kXdlResult = {kXdl, VectorResults};
  constexpr Side kSgemmResult = {kSgemm, VectorResults};
  constexpr Side kSmallDgemmResult = {kDgemm4x4, VectorResults};
  constexpr Side kLargeDgemmResult = {kDgemm16x16, VectorResults};
  constexpr Side kAddsInGemm = {kSgemm | kDgemm, Addend};

  static constexpr WaitStateRule kRules[] = {
      // The scalar ALU.
      {kCdna, {kSetReg, Any}, {kSetReg | kGetReg, Any}, 2},
      {kCdna, {kScalarAlu, M0}, {kReadsM0, Any}, 1},

      // Scalar results of the vector ALU.
      {kCdna, kWritesScalar, {kVectorMemory, ScalarSources}, 5},
      {kCdna, kWritesScalar, {kReadLane | kWriteLane, LaneSelect}, 4},
      {kCdna, kWritesScalar, {kDivFmas, Carry}, 4},
      {kCdna34, kWritesScalar, {kVectorAlu, Constants}, 2},
      {kCdna, {kWritesExec, Any}, {kDpp, Any}, 5},
      {kCdna, {kWritesExec, Any}, {kMatrix, Any}, 4},
      {kCdna34, {kWritesExec, Any}, {kReadLane | kWriteLane, Any}, 4},
      {kCdna4, {kWritesExec, Any}, {kPermlane, Any}, 4},

      // Its vector results.
      {kCdna, kDotResult, {kDot, Factors}, 3, SameOpcode},
      {kCdna, kDotResult, kUsesInAlu, 3, OtherOpcode},
      {kCdna, kDotResult, {kMatrix | kMemory, VectorSources}, 3},
      {kCdna, kWritesVector, {kDpp | kMatrix, VectorSources}, 2},
      {kCdna4, kWritesVector, {kPermlane, VectorSources}, 2},
      {kCdna34, kWritesVector, {kReadLane, VectorSources}, 1},
      {kCdna34, {kMovesResult, VectorResults}, {kVectorAlu, VectorSources}, 1},
      {kCdna34,
       {kTranscendental, VectorResults},
       {kNotTranscendental, VectorSources},
       1},

      // The data of stores. The manuals exempt a scalar offset, but gfx950 was
      // measured to need one wait state (llvm/llvm-project#197267).
      {kCdna2, {kWideStore, StoreData}, kOverwrites, 1},
      {kCdna34, {kWideStore, StoreData}, kOverwrites, 2},
      {kCdna34, {kWideStoreWithScalarOffset, StoreData}, kOverwrites, 1},

      // MFMA on narrow types.
      {kCdna, {kXdl, Addend}, kWritesVector, {1, 3, 7, 15}},
      {kCdna34, kXdlResult, {kXdl, Addend}, {2, 0, 0, 0}, Chained},
      {kCdna2, kXdlResult, {kXdl, Addend}, {2, 4, 8, 16}, NotChained},
      {kCdna3, kXdlResult, {kXdl, Addend}, {3, 5, 9, 17}, NotChained},
      {kCdna4, kXdlResult, {kXdl, Addend}, {4, 6, 10, 18}, NotChained},
      {kCdna23, kXdlResult, kAddsInGemm, {3, 5, 9, 17}},
      {kCdna4, kXdlResult, kAddsInGemm, {3, 6, 10, 18}},
      {kCdna23, kXdlResult, kReadsFactor, {5, 7, 11, 19}},
      {kCdna23, kXdlResult, kUsesInAlu, {5, 7, 11, 19}},
      {kCdna23, kXdlResult, kSendsToMemory, {5, 7, 11, 19}},
      {kCdna4, kXdlResult, kReadsFactor, {5, 8, 12, 20}},
      {kCdna4, kXdlResult, kUsesInAlu, {5, 8, 12, 20}},
      {kCdna4, kXdlResult, kSendsToMemory, {5, 8, 12, 20}},

      // MFMA on f32.
      {kCdna34, kSgemmResult, {kSgemm, Addend}, {2, 0, 0, 0}, Chained},
      {kCdna34, kSgemmResult, kAddsInGemm, {2, 4, 8, 16}, NotChained},
      {kCdna3, kSgemmResult, {kXdl, Addend}, {2, 4, 8, 16}, NotChained},
      {kCdna34, kSgemmResult, kReadsFactor, {4, 6, 10, 18}},
      {kCdna34, kSgemmResult, kUsesInAlu, {4, 6, 10, 18}},
      {kCdna34, kSgemmResult, kSendsToMemory, {4, 6, 10, 18}},

      // MFMA on f64.
      {kCdna, kSmallDgemmResult, kAddsInGemm, 4},
      {kCdna, kSmallDgemmResult, kReadsFactor, 6},
      {kCdna, kSmallDgemmResult, kUsesInAlu, 6},
      {kCdna, kSmallDgemmResult, kSendsToMemory, 9},
      {kCdna23, kLargeDgemmResult, kAddsInGemm, 9, NotChained},
      {kCdna23, kLargeDgemmResult, kReadsFactor, 11},
      {kCdna23, kLargeDgemmResult, kUsesInAlu, 11},
      {kCdna4, kLargeDgemmResult, kAddsInGemm, 17, NotChained},
      {kCdna4, kLargeDgemmResult, kReadsFactor, 19},
      {kCdna4, kLargeDgemmResult, kUsesInAlu, 19},
      {kCdna, kLargeDgemmResult, kSendsToMemory, 18},

      {kRdna, kXdlResult, kReadsFactor, 1},
      // Two errata that only LLVM's GCNHazardRecognizer describes.
      {kRdna, {kWritesExec, Any}, {kPermlane, Any}, 1},
      {kRdna3,
       {kTranscendental, VectorResults},
       {kVectorAlu | kMatrix, VectorSources},
       6},
  };
  return kRules;
}

} // namespace tilewright::amdgpu::emulator
