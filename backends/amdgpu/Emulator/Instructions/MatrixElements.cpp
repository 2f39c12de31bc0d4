#include "backends/amdgpu/Emulator/Instructions/MatrixElements.h"

#include "llvm/ADT/StringSwitch.h"

namespace tilewright::amdgpu::emulator {

std::optional<MatrixElement> MatrixElement::named(llvm::StringRef name,
                                                  const Hardware &hardware) {
  bool fnuz = hardware.has(Feature::FnuzFp8);
  return llvm::StringSwitch<std::optional<MatrixElement>>(name)
      .Case("f64", MatrixElement{Kind::F64, 64})
      .Case("f32", MatrixElement{Kind::F32, 32})
      .Case("xf32", MatrixElement{Kind::Xf32, 32})
      .Case("f16", of(kF16))
      .Case("bf16", of(kBf16))
      .Case("fp8", of(fnuz ? kFp8Fnuz : kFp8))
      .Case("bf8", of(fnuz ? kBf8Fnuz : kBf8))
      .Case("i32", MatrixElement{Kind::Signed, 32})
      .Case("i8", MatrixElement{Kind::Signed, 8})
      .Case("iu8", MatrixElement{Kind::Unsigned, 8})
      .Case("iu4", MatrixElement{Kind::Unsigned, 4})
      .Default(std::nullopt);
}

/// The bits from element `index` of each lane on.
static void fetchElementBits(Wave &wave, const Value &operand, unsigned width,
                             unsigned index, PerLane<uint64_t> &bits) {
  if (!operand.isVector()) {
    bits.fill(operand.get(wave));
    return;
  }
  unsigned reg = operand.registers.first + (index * width / 32);
  unsigned shift = index * width % 32;
  const PerLane<uint32_t> &low = wave.vector(reg);
  const PerLane<uint32_t> &high =
      wave.vector(shift + width > 32 ? reg + 1 : reg);
  for (size_t lane = 0, lanes = wave.laneCount; lane < lanes; ++lane)
    bits[lane] = llvm::Make_64(high[lane], low[lane]) >> shift;
}

/// The value of every f16, as matrix instructions read a great many of them.
static const std::vector<float> &halfValues() {
  static const std::vector<float> values = [] {
    std::vector<float> table(1 << 16);
    for (auto [bits, value] : llvm::enumerate(table))
      value = float(decodeFloat(kF16, bits));
    return table;
  }();
  return values;
}

static void decodeElements(MatrixElement element, const PerLane<uint64_t> &bits,
                           llvm::MutableArrayRef<double> values) {
  auto convert = [&](auto function) {
    std::transform(bits.begin(), bits.begin() + values.size(), values.begin(),
                   function);
  };
  constexpr uint32_t kXf32Bits = 0xffffe000;
  uint32_t mask =
      llvm::maskTrailingOnes<uint32_t>(std::min(element.width, 32U));
  switch (element.kind) {
  case MatrixElement::Kind::F64:
    return convert([](uint64_t word) { return llvm::bit_cast<double>(word); });
  case MatrixElement::Kind::F32:
    return convert([](uint32_t word) { return llvm::bit_cast<float>(word); });
  case MatrixElement::Kind::Xf32:
    return convert(
        [](uint32_t word) { return llvm::bit_cast<float>(word & kXf32Bits); });
  case MatrixElement::Kind::Signed:
    return convert(
        [&](uint32_t word) { return llvm::SignExtend32(word, element.width); });
  case MatrixElement::Kind::Unsigned:
    return convert([&](uint32_t word) { return word & mask; });
  case MatrixElement::Kind::Narrow:
    if (element.format == &kF16)
      return convert(
          [&table = halfValues()](uint16_t half) { return table[half]; });
    if (element.format == &kBf16)
      return convert(
          [](uint32_t word) { return llvm::bit_cast<float>(word << 16); });
    return convert(
        [&](uint32_t word) { return decodeFloat(*element.format, word); });
  }
}

void unpackMatrixOperand(Wave &wave, const Value &operand,
                         MatrixElement element, unsigned count,
                         UnpackedOperand &values) {
  PerLane<uint64_t> bits;
  for (size_t index = 0; index < count; ++index) {
    fetchElementBits(wave, operand, element.width, index, bits);
    decodeElements(element, bits,
                   {&values[index * kMostLanes], wave.laneCount});
  }
}

void packMatrixResult(Wave &wave, RegisterRange registers,
                      MatrixElement element, unsigned first, unsigned step,
                      const UnpackedOperand &values) {
  unsigned count = registers.count * 32 / element.width;
  for (size_t index = first; index < count; index += step) {
    unsigned reg = registers.first + (index * element.width / 32);
    PerLane<uint32_t> &words = wave.vector(reg);
    llvm::ArrayRef<double> row(&values[index * kMostLanes], wave.laneCount);
    if (element.kind == MatrixElement::Kind::F32) {
      llvm::transform(row, words.begin(), [](double value) {
        return llvm::bit_cast<uint32_t>(float(value));
      });
      continue;
    }
    for (auto [lane, value] : llvm::enumerate(row)) {
      if (element.isInteger()) {
        words[lane] = int64_t(value);
      } else if (element.kind == MatrixElement::Kind::F64) {
        words[lane] = llvm::Lo_32(llvm::bit_cast<uint64_t>(value));
        wave.vector(reg + 1)[lane] =
            llvm::Hi_32(llvm::bit_cast<uint64_t>(value));
      } else {
        unsigned shift = index % 2 * 16;
        words[lane] = (words[lane] & ~(0xffffU << shift)) |
                      (encodeFloat(*element.format, value) << shift);
      }
    }
  }
}

} // namespace tilewright::amdgpu::emulator
