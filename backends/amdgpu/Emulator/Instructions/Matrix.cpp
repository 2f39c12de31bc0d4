// MFMA and WMMA, with the operand layouts of AMD's ISA manuals.
//
// In all of them a row of B, C or D lies in neighbouring lanes, and the place
// of an element of A or B is the sum of a part for its row or block and a part
// for its k. So a layout is a few short tables of such parts, which are
// positions in an `UnpackedOperand`.
#include "backends/amdgpu/Emulator/Instructions/Families.h"
#include "backends/amdgpu/Emulator/Instructions/MatrixElements.h"

#include "llvm/Support/Regex.h"

#include <cfloat>
#include <cmath>

namespace tilewright::amdgpu::emulator {
namespace {

using llvm::StringRef;
using ElementKind = MatrixElement::Kind;

constexpr unsigned positionOf(unsigned element, unsigned lane) {
  return (element * kMostLanes) + lane;
}

/// Where one row of the result is, and the parts for its operands.
struct MatrixRow {
  uint16_t a;
  uint16_t b;
  uint16_t result;
};

/// A or B.
struct MatrixFactor {
  Value value;
  MatrixElement element;
  /// Elements per lane.
  unsigned count = 0;
  /// The part of the position for each k.
  llvm::SmallVector<uint16_t, 32> depths;
  bool negate = false;
  /// Scaled MFMA: the E8M0 scale, and the byte of it that counts.
  std::optional<Value> scale;
  unsigned scaleByte = 0;
};

struct MatrixInstruction {
  void operator()(Wave &wave) const;

  /// M and N, which are equal.
  unsigned size = 0;
  std::array<MatrixFactor, 2> factors;
  llvm::SmallVector<MatrixRow, 32> rows;
  Value addend;
  RegisterRange result;
  MatrixElement resultElement;
  /// RDNA 3 keeps a 16-bit result in one half of each register.
  unsigned firstElement = 0;
  unsigned elementStep = 1;
  /// MFMA's `blgp`, which rearranges the lanes of B.
  unsigned lanePattern = 0;
  bool negatesAddend = false;
  bool saturates = false;
  /// CDNA 2 does that to the operands and results of f16 and bf16 products.
  bool flushesDenormals = false;

private:
  void unpackFactor(Wave &wave, const MatrixFactor &factor,
                    UnpackedOperand &values) const;
  void rearrangeLanes(UnpackedOperand &b) const;
  template <unsigned Size>
  void accumulate(const UnpackedOperand &a, const UnpackedOperand &b,
                  UnpackedOperand &sums) const;
  void accumulateFused(const UnpackedOperand &a, const UnpackedOperand &b,
                       UnpackedOperand &sums) const;
};

void flushDenormals(llvm::MutableArrayRef<double> values, double leastNormal) {
  for (double &value : values)
    value = std::abs(value) < leastNormal ? std::copysign(0.0, value) : value;
}

void MatrixInstruction::unpackFactor(Wave &wave, const MatrixFactor &factor,
                                     UnpackedOperand &values) const {
  unpackMatrixOperand(wave, factor.value, factor.element, factor.count, values);
  llvm::MutableArrayRef used(values.data(), positionOf(factor.count, 0));
  if (factor.negate)
    llvm::transform(used, used.begin(), std::negate());
  if (flushesDenormals)
    flushDenormals(used, factor.element.format == &kF16 ? 0x1p-14 : FLT_MIN);

  if (!factor.scale)
    return;
  // Lane `row + size * block` has the scale of that row's `block`th 32 values.
  for (unsigned lane = 0; lane < kMostLanes; ++lane) {
    double scale =
        decodeScale(factor.scale->get(wave, lane) >> (8 * factor.scaleByte));
    for (uint16_t depth :
         llvm::ArrayRef(factor.depths).slice(size_t(lane / size) * 32, 32))
      values[depth + (lane % size)] *= scale;
  }
}

void MatrixInstruction::rearrangeLanes(UnpackedOperand &b) const {
  auto sourceOf = [&](unsigned lane) {
    if (lanePattern <= 2)
      return (lane % 32) + (32 * (lanePattern - 1));
    return lanePattern == 3 ? (lane + 16) % 64
                            : (lane % 16) + (16 * (lanePattern - 4));
  };
  UnpackedOperand old = b;
  for (unsigned element = 0; element < factors[1].count; ++element)
    for (unsigned lane = 0; lane < kMostLanes; ++lane)
      b[positionOf(element, lane)] = old[positionOf(element, sourceOf(lane))];
}

template <unsigned Size>
void MatrixInstruction::accumulate(const UnpackedOperand &a,
                                   const UnpackedOperand &b,
                                   UnpackedOperand &sums) const {
  for (const MatrixRow &row : rows) {
    std::array<double, Size> sum;
    std::copy_n(&sums[row.result], Size, sum.begin());
    for (auto [aDepth, bDepth] :
         llvm::zip(factors[0].depths, factors[1].depths)) {
      double left = a[row.a + aDepth];
      const double *right = &b[row.b + bDepth];
      for (unsigned column = 0; column < Size; ++column)
        sum[column] += left * right[column];
    }
    llvm::copy(sum, &sums[row.result]);
  }
}

/// fp32 and fp64 instructions are chains of fused multiply-adds.
void MatrixInstruction::accumulateFused(const UnpackedOperand &a,
                                        const UnpackedOperand &b,
                                        UnpackedOperand &sums) const {
  bool single = resultElement.kind == ElementKind::F32;
  for (const MatrixRow &row : rows) {
    double *sum = &sums[row.result];
    for (auto [aDepth, bDepth] :
         llvm::zip(factors[0].depths, factors[1].depths)) {
      double left = a[row.a + aDepth];
      const double *right = &b[row.b + bDepth];
      for (size_t column = 0, columns = size; column < columns; ++column)
        sum[column] = single ? float((left * right[column]) + sum[column])
                             : std::fma(left, right[column], sum[column]);
    }
  }
}

void MatrixInstruction::operator()(Wave &wave) const {
  UnpackedOperand a;
  UnpackedOperand b;
  UnpackedOperand sums;
  unsigned count = result.count * 32 / resultElement.width;
  llvm::MutableArrayRef usedSums(sums.data(), positionOf(count, 0));
  unpackFactor(wave, factors[0], a);
  unpackFactor(wave, factors[1], b);
  unpackMatrixOperand(wave, addend, resultElement, count, sums);
  if (lanePattern != 0)
    rearrangeLanes(b);
  if (negatesAddend)
    llvm::transform(usedSums, usedSums.begin(), std::negate());
  if (flushesDenormals)
    flushDenormals(usedSums, FLT_MIN);

  ElementKind kind = factors[0].element.kind;
  if (kind == ElementKind::F32 || kind == ElementKind::F64)
    accumulateFused(a, b, sums);
  else if (size == 32)
    accumulate<32>(a, b, sums);
  else if (size == 16)
    accumulate<16>(a, b, sums);
  else
    accumulate<4>(a, b, sums);

  if (flushesDenormals)
    flushDenormals(usedSums, FLT_MIN);
  if (saturates)
    for (const MatrixRow &row : rows)
      for (double &sum : usedSums.slice(row.result, size))
        sum = std::clamp<double>(sum, INT32_MIN, INT32_MAX);
  packMatrixResult(wave, result, resultElement, firstElement, elementStep,
                   sums);
}

/// Each lane holds `run` neighbouring k; the next ones are `stride` lanes on,
/// and when the lanes run out, in the next elements.
void layOutDepths(MatrixFactor &factor, unsigned depth, unsigned run,
                  unsigned stride, unsigned groups) {
  for (unsigned k = 0; k < depth; ++k) {
    unsigned element = (k % run) + (k / (run * groups) * run);
    factor.depths.push_back(positionOf(element, k / run % groups * stride));
  }
}

/// The position of row `row` of block `block` in an MFMA's C and D.
unsigned mfmaResultPosition(unsigned size, bool isDouble, unsigned block,
                            unsigned row) {
  if (isDouble)
    return positionOf(row / 4, (row % 4 * 16) + (4 * block));
  if (size == 32)
    return positionOf((16 * block) + (row / 8 * 4) + (row % 4),
                      row / 4 % 2 * 32);
  if (size == 16)
    return positionOf((4 * block) + (row % 4), row / 4 * 16);
  return positionOf(row, 4 * block);
}

void layOutMfma(Builder &builder, MatrixInstruction &matrix, unsigned depth,
                bool choosesFormats) {
  unsigned size = matrix.size;
  bool isDouble = matrix.resultElement.kind == ElementKind::F64;
  unsigned blocks = matrix.result.count * (isDouble ? 32 : 64) / (size * size);
  if (blocks == 0 || size * blocks > kMostLanes)
    return builder.reject("its result has the wrong number of registers");
  unsigned groups = kMostLanes / (size * blocks);
  for (MatrixFactor &factor : matrix.factors) {
    factor.count = depth / groups;
    // The 8-bit formats of f8f6f4 are laid out as two instructions of half K.
    bool isSplit = choosesFormats && factor.element.width == 8;
    layOutDepths(factor, depth, factor.count / (isSplit ? 2 : 1), size * blocks,
                 groups);
  }

  // `cbsz` and `abid` broadcast one block of A to its neighbours.
  unsigned broadcast = choosesFormats ? 1 : 1U << builder.integer("cbsz");
  unsigned chosen = builder.integer("abid") % broadcast;
  matrix.lanePattern = choosesFormats ? 0 : builder.integer("blgp");
  if (broadcast > blocks)
    builder.reject("it broadcasts to more blocks than there are");
  for (unsigned block = 0; block < blocks; ++block) {
    unsigned aBlock = (block / broadcast * broadcast) + chosen;
    for (unsigned row = 0; row < size; ++row)
      matrix.rows.push_back(
          {.a = uint16_t((aBlock * size) + row),
           .b = uint16_t(block * size),
           .result = uint16_t(mfmaResultPosition(size, isDouble, block, row))});
  }

  unsigned negated = builder.bitList("neg");
  matrix.factors[0].negate = (negated & 1) != 0;
  matrix.factors[1].negate = (negated & 2) != 0;
  matrix.negatesAddend = (negated & 4) != 0;
}

void layOutWmma(Builder &builder, MatrixInstruction &matrix, unsigned depth) {
  if (builder.waveSize() != 32)
    builder.reject("WMMA is emulated only for waves of 32 lanes");
  // On RDNA 3 each half of the wave has all of A and B, and computes the rows
  // of its parity from its own copy. On RDNA 4 it has half of K.
  bool isReplicated = builder.hardware().has(Feature::ReplicatedWmma);
  unsigned groups = isReplicated ? 1 : 2;
  unsigned signs =
      matrix.resultElement.isInteger() ? builder.bitList("neg_lo") : 0;
  for (auto [index, factor] : llvm::enumerate(matrix.factors)) {
    factor.count = depth / groups;
    layOutDepths(factor, depth, factor.count, 16, groups);
    if ((signs >> index) & 1)
      factor.element.kind = ElementKind::Signed;
  }
  if (isReplicated && matrix.resultElement.width == 16) {
    matrix.firstElement = (builder.bitList("op_sel") >> 2) & 1;
    matrix.elementStep = 2;
  }
  matrix.saturates = matrix.resultElement.isInteger() && builder.flag("clamp");

  for (unsigned row = 0; row < 16; ++row) {
    unsigned half = 16 * (isReplicated ? row % 2 : row / 8);
    unsigned element = isReplicated ? row / 2 : row % 8;
    unsigned copy = isReplicated ? half : 0;
    matrix.rows.push_back(
        {.a = uint16_t(copy + row),
         .b = uint16_t(copy),
         .result = uint16_t(positionOf(
             (element * matrix.elementStep) + matrix.firstElement, half))});
  }
}

/// The f8f6f4 instructions take their formats from `cbsz` and `blgp`.
std::optional<MatrixElement> chosenFormat(int64_t code) {
  static constexpr std::array kFormats = {&kFp8, &kBf8, &kFp6, &kBf6, &kFp4};
  if (uint64_t(code) >= kFormats.size())
    return std::nullopt;
  return MatrixElement::of(*kFormats[code]);
}

void readMatrixOperands(Builder &builder, MatrixInstruction &matrix) {
  bool isScaled = builder.mnemonic().contains("_scale_");
  for (auto [index, factor] : llvm::enumerate(matrix.factors)) {
    factor.value.registers = builder.readVector(1 + index);
    if (factor.value.registers.count * 32 < factor.count * factor.element.width)
      builder.reject("an operand has too few registers");
    if (!isScaled)
      continue;
    factor.scale = builder.read(4 + index);
    factor.scaleByte = ((builder.bitList("op_sel") >> index) & 1) +
                       (2 * ((builder.bitList("op_sel_hi") >> index) & 1));
  }
  matrix.addend = builder.read(3, matrix.resultElement.width == 64);
  const Operand &addend = builder.operand(3);
  if (addend.kind == Operand::Kind::Real && matrix.resultElement.format)
    matrix.addend.constant =
        encodeFloat(*matrix.resultElement.format, addend.real);
  if (addend.isVector())
    builder.readVector(3, matrix.result.count);
}

/// Multiply-adds per cycle and SIMD, from the peak rates that AMD publishes.
unsigned matrixRate(const Hardware &hardware, const MatrixInstruction &matrix,
                    unsigned depth) {
  MatrixElement element = matrix.factors[0].element;
  unsigned width = std::max(element.width, matrix.factors[1].element.width);
  switch (hardware.manual) {
  case Manual::Rdna3:
    return width == 4 ? 256 : 128;
  case Manual::Rdna4:
    return 4096 / width;
  case Manual::Cdna2:
    // The bf16 instructions with one register for each factor run at half rate.
    if (width == 16 && matrix.factors[0].count == 2)
      return 64;
    return width >= 32 ? 32 : 128;
  default:
    break;
  }
  if (width == 64)
    return hardware.manual == Manual::Cdna4 ? 16 : 32;
  if (width == 32)
    return element.kind == ElementKind::Xf32 ? 128 : 32;
  // Instructions of several blocks have kept the rate of CDNA 2.
  if (matrix.rows.size() > matrix.size)
    return 128;
  // Instructions with 128 bits or more per lane run at CDNA 4's doubled rate.
  bool isDoubled = depth * matrix.size * width >= 128 * kMostLanes;
  return (isDoubled ? 8192 : 4096) / (width == 6 ? 4 : width);
}

} // namespace

Action decodeMatrix(Builder &builder) {
  static const llvm::Regex pattern("^v_(mfma|wmma)_(scale_)?([a-z0-9]+)_[0-9]+"
                                   "x([0-9]+)x([0-9]+)(_[0-9]+b)?_?"
                                   "([a-z][a-z0-9]+)(_([bf][pf]8))?(_1k)?$");
  llvm::SmallVector<StringRef, 12> parts;
  if (!builder.mnemonic().contains("ma_") ||
      !pattern.match(builder.mnemonic(), &parts))
    return nullptr;

  const Hardware &hardware = builder.hardware();
  bool choosesFormats = parts[7] == "f8f6f4";
  auto result = MatrixElement::named(parts[3], hardware);
  auto a = choosesFormats ? chosenFormat(builder.integer("cbsz"))
                          : MatrixElement::named(parts[7], hardware);
  auto b =
      choosesFormats
          ? chosenFormat(builder.integer("blgp"))
          : MatrixElement::named(parts[parts[9].empty() ? 7 : 9], hardware);
  MatrixInstruction matrix;
  unsigned depth = 0;
  if (!result || !a || !b || parts[4].getAsInteger(10, matrix.size) ||
      parts[5].getAsInteger(10, depth) || !builder.operand(0).isVector())
    return nullptr;

  matrix.resultElement = *result;
  matrix.factors[0].element = *a;
  matrix.factors[1].element = *b;
  matrix.result = builder.writeVector(0);
  matrix.flushesDenormals =
      hardware.has(Feature::FlushedFactors) && a->width == 16;
  if (hardware.has(Feature::Mfma))
    layOutMfma(builder, matrix, depth, choosesFormats);
  else
    layOutWmma(builder, matrix, depth);
  readMatrixOperands(builder, matrix);

  unsigned work = matrix.rows.size() * matrix.size * depth;
  builder.instruction.kind = InstructionClass::Matrix;
  builder.instruction.operations = work;
  builder.instruction.cost =
      std::max(work / matrixRate(hardware, matrix, depth), 8U);
  return matrix;
}

} // namespace tilewright::amdgpu::emulator
