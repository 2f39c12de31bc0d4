// The throughputs of vector instructions are Olaf Bernstein's measurements in
// camel-cdr/rvv-bench-results, with vl = VLMAX. That of vmadot follows from the
// peak rates in pigirons/cpufp. Latencies are those of LLVM's scheduling
// models.

#include "backends/riscv/CostModel/Cores.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <algorithm>
#include <cmath>

using namespace llvm;

namespace tilewright::riscv {
namespace {

using enum VectorOp;

constexpr std::array<double, 4> kPerElement = {4, 2, 1, 0.5};

constexpr VectorRow kX60Vectors[] = {
    {Add, {1, 1, 2, 4, 8}},
    {Logic, {1, 2, 4, 8, 16}},
    {Shift, {1, 2, 4, 8, 16}},
    {Multiply, {1, 1, 2, 4, 8}, {1, 1, 1, 4}},
    {Divide, {12, 24, 47, 95, 191}},
    {Compare, {1, 2, 4, 8, 18}},
    {Reduce, {2, 2, 4, 9.5, 35}},
    {MaskLogic, {1, 1, 1, 1, 1}},
    {MaskToScalar, {2, 2, 2, 2, 2}},
    {Insert, {1, 1, 1, 2, 4}},
    {Extract, {2, 2, 2, 3, 6}},
    {SlideUp, {1, 2, 4, 8, 16}},
    {SlideDown, {1, 3, 5, 9, 17}},
    {Gather, {1, 4, 16, 64, 256}},
    {Compress, {1, 3, 10, 36, 136}},
    {Float, {1, 1, 2, 4, 8}},
    {FloatMultiplyAdd, {1, 1, 2, 4, 8}},
    {FloatConvert, {1, 2, 4, 8, 16}},
    {FloatDivide, {19, 38, 77, 153, 307}, {1, 0.8, 1, 1}},
    {FloatDivideByScalar, {13, 26, 56, 112, 216}, {1, 0.6, 1, 0.4}},
    {FloatSqrt, {17, 34, 69, 136, 273}, {1, 0.8, 1, 1}},
    {FloatReduce, {5, 6.5, 11, 17, 54}, {1, 1.3, 1, 0.7}},
    {OrderedSum, {8, 11, 23, 48, 192}, kPerElement},
    {Load, {1.25, 2.75, 4.25, 8.5, 16}},
    {Store, {2.25, 3, 4.5, 9, 20}},
    {StridedLoad, {4, 8, 16, 32, 64}, kPerElement},
    {StridedStore, {4.5, 8.5, 16, 32, 64}, kPerElement},
    {MatrixProduct, {1, 1, 1, 1, 1}},
};

constexpr SegmentTable kX60Segments = {.loads = {{{Load, {7.5, 13, 25, 49}},
                                                  {Load, {10, 20, 40}},
                                                  {Load, {13, 25, 49}}}},
                                       .stores = {{{Store, {3.25, 6, 12, 24}},
                                                   {Store, {6, 12, 24}},
                                                   {Store, {6.25, 13, 24}}}}};

constexpr VectorRow kX100Vectors[] = {
    {Add, {1, 1, 2, 4, 8}},
    {Logic, {1, 1, 2, 4, 8}},
    {Shift, {1, 2, 4, 8, 16}},
    {Multiply, {1, 1, 2, 4, 8}, {1, 1, 1, 4}},
    {Divide, {11, 23, 45, 90, 180}},
    {Compare, {1, 2, 2.5, 5, 18}},
    {Reduce, {1, 1, 2, 5.5, 19}},
    {MaskLogic, {1, 1, 1, 1, 1}},
    {MaskToScalar, {6, 6, 6, 6, 6}},
    {Insert, {1, 1, 1, 1.5, 3}},
    {Extract, {6, 6, 6, 6, 6}},
    {SlideUp, {1, 2, 4, 8, 16}},
    {SlideDown, {1, 3, 5, 9, 17}},
    {Gather, {1, 2, 8, 32, 128}},
    {Compress, {1, 3, 10, 36, 136}},
    {Float, {1, 1, 2, 4, 8}},
    {FloatMultiplyAdd, {1, 1, 2, 4, 8}},
    {FloatConvert, {1, 2, 4, 8, 16}},
    {FloatDivide, {18, 36, 73, 145, 290}, {1, 0.8, 1, 1.8}},
    {FloatDivideByScalar, {12, 22, 48, 96, 174}, {1, 0.6, 1, 0.5}},
    {FloatSqrt, {18, 35, 70, 139, 275}, {1, 0.7, 1, 1.5}},
    {FloatReduce, {5, 6.5, 11, 17, 54}, {1, 1.3, 1, 0.6}},
    {OrderedSum, {8, 11, 23, 48, 192}, kPerElement},
    {Load, {1.25, 1.25, 2.75, 6, 12}},
    {Store, {1.5, 2.5, 4.5, 9.75, 18}},
    {StridedLoad, {3, 5, 9, 20, 50}, kPerElement},
    {StridedStore, {4.25, 8.25, 16, 32, 64}, kPerElement},
    {MatrixProduct, {1, 1, 1, 1, 1}},
};

constexpr SegmentTable kX100Segments = {
    .loads = {{{Load, {4.75, 7.25, 12, 28}},
               {Load, {5.5, 9.25, 19}},
               {Load, {7, 11, 28}}}},
    .stores = {
        {{Store, {4, 8, 16, 32}}, {Store, {7, 14, 28}}, {Store, {8, 16, 32}}}}};

constexpr VectorRow kA100Vectors[] = {
    {Add, {1, 2, 4, 8, 16}},
    {Logic, {1, 2, 4, 8, 16}},
    {Shift, {1, 2, 4, 8, 16}},
    {Multiply, {2, 4, 8, 16, 32}, {0.5, 0.5, 1, 4}},
    {Divide, {47, 95, 190, 380, 759}},
    {Compare, {2, 2.5, 4.5, 9, 18}},
    {Reduce, {4, 8, 16, 34, 131}},
    {MaskLogic, {1, 1, 1, 1, 2}},
    {MaskToScalar, {1.5, 1.5, 1.5, 1.5, 2}},
    {Insert, {1, 1, 1, 2, 4}},
    {Extract, {1, 1, 1.5, 3, 6}},
    {SlideUp, {4, 8, 16, 32, 64}},
    {SlideDown, {5, 9, 17, 33, 65}},
    {Gather, {16, 64, 256, 1025, 4100}},
    {Compress, {10, 36, 136, 529, 2082}},
    {Float, {1, 2, 4, 8, 16}, {1, 1, 1, 2}},
    {FloatMultiplyAdd, {1, 2, 4, 8, 16}, {1, 1, 1, 2}},
    {FloatConvert, {1, 2, 4, 8, 16}, {1, 1, 1, 2}},
    {FloatDivide, {77, 154, 307, 616, 1229}},
    {FloatDivideByScalar, {53, 107, 225, 450, 898}, {1, 1, 1, 0.4}},
    {FloatSqrt, {67, 135, 271, 543, 1081}},
    {FloatReduce, {8, 14, 26, 51, 198}, {1, 1, 1, 0.9}},
    {OrderedSum, {23, 47, 95, 192, 769}, kPerElement},
    {Load, {1.75, 2.75, 4.5, 8.5, 16}},
    {Store, {1.75, 2.75, 5, 9, 16}},
    {StridedLoad, {20, 40, 80, 160, 320}, kPerElement},
    {StridedStore, {16, 33, 66, 132, 264}, kPerElement},
    {MatrixProduct, {1, 1, 1, 1, 1}},
};

constexpr SegmentTable kA100Segments = {.loads = {{{Load, {25, 49, 97, 193}},
                                                   {Load, {41, 80, 160}},
                                                   {Load, {49, 96, 193}}}},
                                        .stores = {{{Store, {12, 24, 48, 96}},
                                                    {Store, {24, 48, 96}},
                                                    {Store, {24, 48, 96}}}}};

/// The X60's. None are published for the vectors of the other cores, so they
/// are assumed to be the same. No latency is less than the instruction's
/// cycles.
constexpr double kUsualLatency = 4;
constexpr VectorRow kLatencies[] = {
    {Add, {4, 4, 4, 5, 8}},
    {Multiply, {5, 5, 5, 5, 8}},
    {Compare, {4, 4, 6, 10, 18}},
    {Reduce, {5, 7, 11, 19, 35}},
    {MaskToScalar, {6, 6, 6, 6, 6}},
    {Extract, {6, 6, 6, 6, 6}},
    {Float, {4, 4, 4, 5, 8}},
    {FloatMultiplyAdd, {5, 5, 5, 5, 8}},
    {FloatReduce, {12, 15, 21, 33, 57}},
    {OrderedSum, {12, 24, 48, 96, 192}},
    {Load, {3, 3, 4, 8, 16}},
    {Store, {2, 3, 4, 8, 19}},
};

constexpr ScalarRow kX60Scalars[] = {
    {ScalarOp::Integer, {0.5, 1}},        {ScalarOp::Branch, {1, 1}},
    {ScalarOp::Multiply32, {1, 3}},       {ScalarOp::Multiply64, {3, 6}},
    {ScalarOp::Divide32, {12, 12}},       {ScalarOp::Divide64, {20, 20}},
    {ScalarOp::Load, {0.5, 4}},           {ScalarOp::Store, {0.5, 4}},
    {ScalarOp::Atomic, {12, 12}},         {ScalarOp::Float, {1, 4}},
    {ScalarOp::FloatMultiplyAdd, {1, 5}}, {ScalarOp::FloatDivide, {15, 15}},
    {ScalarOp::FloatToInteger, {1, 6}},
};

constexpr ScalarRow kX100Scalars[] = {
    {ScalarOp::Integer, {0.34, 1}},
    {ScalarOp::Branch, {1, 1}},
    {ScalarOp::Multiply32, {1, 2}},
    {ScalarOp::Multiply64, {1, 3}},
    {ScalarOp::Divide32, {4, 14}},
    {ScalarOp::Divide64, {3.7, 22}},
    {ScalarOp::Load, {0.5, 3}},
    {ScalarOp::Store, {2, 1}},
    {ScalarOp::Atomic, {16.5, 17}},
    {ScalarOp::Float, {0.5, 3}},
    {ScalarOp::FloatMultiplyAdd, {0.5, 5}},
    {ScalarOp::FloatDivide, {9.4, 12}},
    {ScalarOp::FloatToInteger, {1.2, 3}},
};

/// The latencies are assumed to be those of the X60, from which it derives.
constexpr ScalarRow kA100Scalars[] = {
    {ScalarOp::Integer, {0.5, 1}},
    {ScalarOp::Branch, {1, 1}},
    {ScalarOp::Multiply32, {1, 3}},
    {ScalarOp::Multiply64, {3, 6}},
    {ScalarOp::Divide32, {3, 12}},
    {ScalarOp::Divide64, {3, 20}},
    {ScalarOp::Load, {1, 4}},
    {ScalarOp::Store, {1, 4}},
    {ScalarOp::Atomic, {13, 13}},
    {ScalarOp::Float, {0.5, 4}},
    {ScalarOp::FloatMultiplyAdd, {0.62, 5}},
    {ScalarOp::FloatDivide, {9, 15}},
    {ScalarOp::FloatToInteger, {1, 6}},
};

constexpr Core kCores[] = {
    {.name = "spacemit-x60",
     .vlen = 256,
     .clockMegahertz = 1600,
     .issueWidth = 2,
     .maskedAccessFactor = 1.15,
     .scalars = kX60Scalars,
     .vectors = kX60Vectors,
     .segments = kX60Segments},
    {.name = "spacemit-x100",
     .vlen = 256,
     .clockMegahertz = 2400,
     .issueWidth = 4,
     .window = 192,
     .hasOneVectorUnit = true,
     .scalars = kX100Scalars,
     .vectors = kX100Vectors,
     .segments = kX100Segments},
    {.name = "spacemit-a100",
     .vlen = 1024,
     .clockMegahertz = 2100,
     .issueWidth = 2,
     .maskedAccessFactor = 1.7,
     .scalars = kA100Scalars,
     .vectors = kA100Vectors,
     .segments = kA100Segments},
};

template <typename Row, typename Op>
const Row *findRow(ArrayRef<Row> rows, Op op) {
  const Row *row = find_if(rows, [&](const Row &row) { return row.op == op; });
  return row == rows.end() ? nullptr : row;
}

/// Beyond its last column, a row grows in proportion to the group. Before its
/// first, only the time of an instruction that works by elements shrinks.
double lookUp(const VectorRow &row, VectorShape shape) {
  int last = count_if(row.cycles, [](double cycles) { return cycles > 0; }) - 1;
  int column = std::clamp(std::ilogb(shape.lmul) + 1, 0, last);
  double scale = std::ldexp(shape.lmul, 1 - column);
  if (row.widthFactors != kPerElement)
    scale = std::max(scale, 1.0);
  double factor = row.widthFactors[Log2_32(shape.elementBits / 8)];
  return std::max(row.cycles[column] * scale * factor, 1.0);
}

double getSegmentCycles(const Core &core, VectorOp op, VectorShape shape) {
  if (shape.fields > 4)
    return shape.fields * core.vlen * shape.lmul / shape.elementBits;
  bool isLoad = op == Load || op == StridedLoad;
  const auto &rows = isLoad ? core.segments.loads : core.segments.stores;
  double contiguous = lookUp(rows[shape.fields - 2], shape);
  if (op == Load || op == Store)
    return contiguous;
  // This fits the measurements of strided segments.
  double strided = lookUp(*findRow(core.vectors, op), shape);
  return std::max(contiguous, isLoad ? 2 * strided : strided);
}

} // namespace

double Core::getCycles(VectorOp op, VectorShape shape) const {
  if (shape.fields > 1)
    return getSegmentCycles(*this, op, shape);
  double cycles = lookUp(*findRow(vectors, op), shape);
  if (!shape.isMasked || op == MaskToScalar || op == Insert)
    return cycles;
  if (op == Load || op == Store)
    return cycles * maskedAccessFactor;
  // With a mask, no arithmetic is faster than a merge.
  return std::max(cycles, lookUp(*findRow(vectors, Logic), shape));
}

InstructionTiming Core::getTiming(VectorOp op, VectorShape shape) const {
  double cycles = getCycles(op, shape);
  const VectorRow *row = findRow(ArrayRef(kLatencies), op);
  double latency = row ? lookUp(*row, shape) : kUsualLatency;
  return {cycles, std::max(latency, std::floor(cycles))};
}

InstructionTiming Core::getTiming(ScalarOp op) const {
  return findRow(scalars, op)->timing;
}

ArrayRef<Core> getCores() { return kCores; }

const Core &getCore(StringRef name) {
  const Core *core =
      find_if(kCores, [&](const Core &core) { return core.name == name; });
  return core == std::end(kCores) ? kCores[0] : *core;
}

} // namespace tilewright::riscv
