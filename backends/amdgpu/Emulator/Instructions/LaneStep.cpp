#include "backends/amdgpu/Emulator/Instructions/LaneStep.h"

#include <cfenv>

namespace tilewright::amdgpu::emulator {

unsigned widthOf(LaneType type) {
  switch (type) {
  case LaneType::B8:
    return 8;
  case LaneType::B16:
  case LaneType::F16:
  case LaneType::Bf16:
    return 16;
  case LaneType::B64:
  case LaneType::I64:
  case LaneType::F64:
    return 64;
  default:
    return 32;
  }
}

namespace {

using Lanes = llvm::MutableArrayRef<uint64_t>;

constexpr unsigned kDestinationOperand = 3;

/// Zero for a type that MODE does not govern.
uint64_t exponentBitsOf(LaneType type) {
  switch (type) {
  case LaneType::F16:
    return 0x7c00;
  case LaneType::F32:
    return 0x7f800000;
  case LaneType::F64:
    return 0x7ff0000000000000;
  default:
    return 0;
  }
}

void flushDenormals(Lanes values, LaneType type) {
  uint64_t exponent = exponentBitsOf(type);
  if (exponent == 0)
    return;
  uint64_t sign = uint64_t(1) << (widthOf(type) - 1);
  for (uint64_t &value : values)
    if ((value & exponent) == 0)
      value &= sign;
}

/// Adds M0 to an indexed vector operand. Empty if that leaves the wave's own.
RegisterRange locateIndexed(const LaneStep &step, const Wave &wave,
                            RegisterRange registers, unsigned operand) {
  uint64_t offset = 0;
  if ((step.relativeOperands >> operand) & 1)
    offset = wave.scalars[kM0];
  else if ((wave.indexedOperands >> operand) & 1)
    offset = wave.scalars[kM0] & 0xff;
  if (registers.end() + offset > kFirstVector + wave.vectors.size())
    return {};
  return {registers.first + unsigned(offset), registers.count};
}

void fetchVector(Wave &wave, RegisterRange registers, Lanes values) {
  // The hardware reads v0 in place of a register that is out of range.
  if (registers.count == 0)
    registers = {kFirstVector, 1};
  std::copy_n(wave.vector(registers.first).begin(), values.size(),
              values.begin());
  if (registers.count == 1)
    return;
  const PerLane<uint32_t> &high = wave.vector(registers.first + 1);
  for (size_t lane = 0; lane < values.size(); ++lane)
    values[lane] |= uint64_t(high[lane]) << 32;
}

void fetchUniform(const LaneSource &source, const Wave &wave, Rounding rounding,
                  Lanes values) {
  uint64_t bits = source.type == LaneType::Overflow ? uint64_t(rounding)
                                                    : source.value.get(wave);
  if (source.type == LaneType::Bit || source.type == LaneType::Vcc) {
    for (size_t lane = 0; lane < values.size(); ++lane)
      values[lane] = (bits >> lane) & 1;
  } else if (source.type == LaneType::LaneId) {
    std::iota(values.begin(), values.end(), 0);
  } else {
    llvm::fill(values, bits);
  }
}

void applySourceModifiers(const LaneSource &source, Lanes values) {
  const Field &field = source.field;
  if (field.width < 32) {
    uint32_t mask = llvm::maskTrailingOnes<uint32_t>(field.width);
    uint32_t sign = field.signExtend ? 1U << (field.width - 1) : 0;
    for (uint64_t &value : values)
      value = (((uint32_t(value) >> field.shift) & mask) ^ sign) - sign;
  }
  if (source.widensHalf)
    for (uint64_t &value : values)
      value = llvm::bit_cast<uint32_t>(float(decodeFloat(kF16, value)));
  if ((source.cleared | source.flipped) != 0)
    for (uint64_t &value : values)
      value = (value & ~source.cleared) ^ source.flipped;
}

double modifyOutput(const LaneStep &step, double real) {
  real *= step.outputScale;
  if (!step.clampsToUnit)
    return real;
  return real > 0 ? std::min(real, 1.0) : 0; // NaN becomes 0.
}

RealPair modifyOutput(const LaneStep &step, RealPair pair) {
  return {modifyOutput(step, pair[0]), modifyOutput(step, pair[1])};
}

template <typename T>
void applyOutputModifiersAs(const LaneStep &step, Lanes values,
                            Rounding rounding) {
  for (uint64_t &value : values)
    value =
        Codec<T>::encode(modifyOutput(step, Codec<T>::decode(value)), rounding);
}

void applyOutputModifiers(const LaneStep &step, Lanes values,
                          Rounding rounding) {
  if (step.operation->result == LaneType::F16)
    applyOutputModifiersAs<F16>(step, values, rounding);
  else if (step.operation->result == LaneType::PairOfF16)
    applyOutputModifiersAs<PairOf<F16>>(step, values, rounding);
  else if (step.operation->result == LaneType::F32)
    applyOutputModifiersAs<float>(step, values, rounding);
  else
    applyOutputModifiersAs<double>(step, values, rounding);
}

/// The host's rounding mode stands in for the wave's.
void computeWithRounding(const LaneOperation &operation, LaneBatch &batch,
                         unsigned mode) {
  static constexpr std::array kHostModes = {FE_TONEAREST, FE_UPWARD,
                                            FE_DOWNWARD, FE_TOWARDZERO};
  if (mode != 0)
    std::fesetround(kHostModes[mode]);
  operation.compute(batch);
  if (mode != 0)
    std::fesetround(FE_TONEAREST);
}

void storeWords(PerLane<uint32_t> &words, const LaneBatch &batch,
                LaneMask lanes, unsigned shift) {
  if (lanes == llvm::maskTrailingOnes<LaneMask>(batch.lanes)) {
    for (size_t lane = 0, count = batch.lanes; lane < count; ++lane)
      words[lane] = batch.results[lane] >> shift;
    return;
  }
  forEachLane(lanes, [&](unsigned lane) {
    words[lane] = batch.results[lane] >> shift;
  });
}

void storeField(PerLane<uint32_t> &words, const LaneBatch &batch,
                LaneMask lanes, const LaneDestination &destination) {
  const Field &field = destination.field;
  uint32_t mask = llvm::maskTrailingOnes<uint32_t>(field.width);
  uint32_t sign = field.signExtend ? 1U << (field.width - 1) : 0;
  uint32_t kept = destination.preserves ? ~(mask << field.shift) : 0;
  forEachLane(lanes, [&](unsigned lane) {
    uint32_t value = ((batch.results[lane] & mask) ^ sign) - sign;
    words[lane] = (words[lane] & kept) | (value << field.shift);
  });
}

} // namespace

LaneMask LaneStep::compute(Wave &wave, LaneBatch &batch) const {
  LaneMask lanes = isScalar ? 1 : wave.exec();
  batch.lanes = isScalar ? 1 : wave.laneCount;
  batch.rounding = wave.mode.saturatesNarrowFloats() ? Rounding::Saturating
                                                     : Rounding::Current;
  for (auto [index, source] : llvm::enumerate(sources)) {
    Lanes values(batch.sources[index].data(), batch.lanes);
    if (source.value.isVector())
      fetchVector(wave,
                  locateIndexed(*this, wave, source.value.registers, index),
                  values);
    else
      fetchUniform(source, wave, batch.rounding, values);
    if (index == 0 && dpp)
      lanes = dpp->apply(batch.sources[0], lanes);
    applySourceModifiers(source, values);
    if (!wave.mode.keepsDenormalInputs(source.type == LaneType::F32) &&
        obeysDenormalMode)
      flushDenormals(values, source.type);
  }

  bool single = operation->result == LaneType::F32;
  computeWithRounding(*operation, batch, wave.mode.rounding(single));
  Lanes results(batch.results.data(), batch.lanes);
  if (outputScale != 1 || clampsToUnit)
    applyOutputModifiers(*this, results, batch.rounding);
  if (!wave.mode.keepsDenormalResults(single))
    flushDenormals(results, operation->result);
  return lanes;
}

void LaneStep::commit(Wave &wave, const LaneBatch &batch,
                      LaneMask lanes) const {
  wave.writeScalar(carry, batch.carries & lanes);
  if (operation->result == LaneType::Bit) {
    LaneMask bits = 0;
    for (size_t lane = 0; lane < batch.lanes; ++lane)
      bits |= batch.results[lane] << lane;
    wave.writeScalar(destination.registers, bits & lanes);
    if (writesExec)
      wave.writeScalar(wave.maskRegisters(kExec), bits & lanes);
    return;
  }
  if (isScalar) {
    wave.writeScalar(destination.registers, batch.results[0]);
    return;
  }

  RegisterRange registers =
      locateIndexed(*this, wave, destination.registers, kDestinationOperand);
  for (unsigned word = 0; word < registers.count; ++word) {
    PerLane<uint32_t> &words = wave.vector(registers.first + word);
    if (destination.field.width < 32)
      storeField(words, batch, lanes, destination);
    else
      storeWords(words, batch, lanes, 32 * word);
  }
}

} // namespace tilewright::amdgpu::emulator
