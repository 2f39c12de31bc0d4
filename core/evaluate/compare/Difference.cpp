// An element is wrong if it lies outside its error bound. A bound is a worst
// case, though, and after a long chain of operations it may allow anything. So
// results are right only if they also roughly agree, and undecided otherwise.

#include "core/evaluate/compare/Difference.h"

#include "core/evaluate/compare/bounds/NumberFormat.h"
#include "runtime/bundle/Results.h"

#include "llvm/Support/FormatVariadic.h"

#include <cmath>
#include <cstring>

using namespace llvm;

namespace tilewright {
namespace {

/// What it takes for the elements of one buffer to agree roughly.
struct RoughAgreement {
  /// A difference is measured against this, if its element is smaller.
  double typicalResult = 0;
  /// The share of that which an element may be off by when its bound is no
  /// help.
  double share = 0;
  /// A difference that counts as none, even where the results cancel to zero.
  double noise = 0;
};

/// Two versions of one buffer.
struct BufferPair {
  const Buffer &got;
  const Buffer &want;
  const BufferBounds &wantBounds;
  /// Null for a target's run, which `wantBounds` covers.
  const BufferBounds *gotBounds;
  StringRef doubt;
  double coarsestEpsilon;
  /// Whether `got` began with wrong values.
  bool isPoisoned = false;
};

} // namespace

/// Calls `visit` with each index at which the buffers' bits differ, until it
/// returns false. A sample changes little of a large buffer, so this skips.
static void forEachChange(const Buffer &a, const Buffer &b,
                          function_ref<bool(uint64_t)> visit) {
  constexpr uint64_t kChunkSize = 256;
  uint64_t width = getByteWidth(a.element);
  uint64_t count = getElementCount(a);
  for (uint64_t start = 0; start < count; start += kChunkSize) {
    uint64_t end = std::min(count, start + kChunkSize);
    auto slice = [&](ArrayRef<uint8_t> bytes) {
      return bytes.slice(start * width, (end - start) * width);
    };
    if (slice(a.bytes) == slice(b.bytes))
      continue;
    for (uint64_t index = start; index < end; ++index)
      if (readElement(a, index) != readElement(b, index) && !visit(index))
        return;
  }
}

static double getValue(const Buffer &buffer, uint64_t index) {
  return decodeElement(readElement(buffer, index), buffer.element);
}

/// The median magnitude of some of the elements that are finite and not zero.
static double findTypicalMagnitude(const Buffer &buffer,
                                   ArrayRef<uint64_t> indices) {
  std::vector<double> magnitudes;
  for (uint64_t index : indices)
    if (double value = getValue(buffer, index);
        std::isfinite(value) && value != 0)
      magnitudes.push_back(std::abs(value));
  if (magnitudes.empty())
    return 0;
  auto median = magnitudes.begin() + ((std::ssize(magnitudes) - 1) / 2);
  std::ranges::nth_element(magnitudes, median);
  return *median;
}

/// Enough for a median. The stride is odd, so that it visits every column.
static uint64_t getSamplingStride(uint64_t count) {
  constexpr uint64_t kEnoughValues = 4096;
  return (count / kEnoughValues) | 1;
}

static double findTypicalInput(const KernelCall &input,
                               const ResultBounds &bounds) {
  double typical = 0;
  for (auto [buffer, use] : zip_equal(input.buffers, bounds.buffers)) {
    if (!use.needsOldContent || !getFloatSemantics(buffer.element))
      continue;
    uint64_t count = getElementCount(buffer);
    std::vector<uint64_t> indices;
    for (uint64_t index = 0; index < count; index += getSamplingStride(count))
      indices.push_back(index);
    typical = std::max(typical, findTypicalMagnitude(buffer, indices));
  }
  return typical;
}

static uint64_t countWritten(const BufferBounds &bounds) {
  uint64_t count = 0;
  bounds.forEachWritten([&](uint64_t) { ++count; });
  return count;
}

/// About half the digits of the kernel's least precise type.
static double getRoughShare(double epsilon) {
  constexpr std::pair<double, double> kShares[] = {
      {0x1p-52, 1e-9}, {0x1p-23, 1e-3}, {0x1p-10, 1e-2}, {0x1p-7, 6e-2}};
  for (auto [coarsest, share] : kShares)
    if (epsilon <= coarsest)
      return share;
  return 0.25;
}

static RoughAgreement getRoughAgreement(const BufferPair &pair,
                                        double typicalInput) {
  if (!getFloatSemantics(pair.want.element))
    return {};
  uint64_t stride = getSamplingStride(countWritten(pair.wantBounds));
  uint64_t seen = 0;
  std::vector<uint64_t> indices;
  pair.wantBounds.forEachWritten([&](uint64_t index) {
    if (seen++ % stride == 0)
      indices.push_back(index);
  });
  // Sums run in fp32 or better, whatever the type of their terms.
  constexpr double kNoiseShare = 0x1p-12;
  double share = getRoughShare(pair.coarsestEpsilon);
  return {findTypicalMagnitude(pair.want, indices), share,
          typicalInput * std::min(share, kNoiseShare)};
}

static bool canBePoisoned(const ResultBounds &bounds, unsigned buffer) {
  return bounds.doubt.empty() && !bounds.buffers[buffer].needsOldContent;
}

/// The complement of a small float is a large one, and that of 0 is a NaN.
static uint64_t getPoisonedBits(const Buffer &want, uint64_t index) {
  return readElement(want, index) ^
         maskTrailingOnes<uint64_t>(getBitWidth(want.element));
}

KernelCall poisonOutputs(const KernelCall &input, const Reference &reference) {
  KernelCall call = input;
  for (auto [number, buffer] : enumerate(call.buffers)) {
    if (!canBePoisoned(reference.bounds, number))
      continue;
    const Buffer &want = reference.result.buffers[number];
    unsigned width = getByteWidth(buffer.element);
    reference.bounds.buffers[number].forEachWritten([&](uint64_t index) {
      uint64_t bits = getPoisonedBits(want, index);
      std::memcpy(&buffer.bytes[index * width], &bits, width);
    });
  }
  return call;
}

static std::string describeElement(const BufferPair &pair, uint64_t index) {
  auto show = [&](const Buffer &buffer) {
    return formatElement(readElement(buffer, index), buffer.element);
  };
  return formatv("element {0} of '{1}' is {2}, not {3}", index, pair.want.name,
                 show(pair.got), show(pair.want));
}

static Judgement makeUndecided(const BufferPair &pair, uint64_t index) {
  return {Verdict::Undecided,
          formatv("{0}, but {1}, so it takes an 'expect' file to judge",
                  describeElement(pair, index),
                  pair.doubt.empty()
                      ? "the kernel's own rounding could go as far"
                      : pair.doubt)};
}

/// The most that the shares of `count` elements may add up to. Rounding takes
/// few elements near the limit, and a mistake many.
static double getLimitOnShares(const RoughAgreement &rough, uint64_t count) {
  constexpr double kLeastMeanShare = 1e-2;
  auto elements = static_cast<double>(count);
  return (elements * std::max(rough.share / 4, kLeastMeanShare)) +
         (std::sqrt(elements) * rough.share);
}

static Judgement makeUnwritten(const BufferPair &pair, uint64_t index) {
  return {Verdict::Wrong, formatv("element {0} of '{1}' is not written", index,
                                  pair.want.name)};
}

static Judgement makeWrong(const BufferPair &pair, uint64_t index) {
  if (pair.isPoisoned && pair.wantBounds.isWritten(index) &&
      readElement(pair.got, index) == getPoisonedBits(pair.want, index))
    return makeUnwritten(pair, index);
  return {Verdict::Wrong, describeElement(pair, index)};
}

static Judgement compareElements(const BufferPair &pair,
                                 const KernelCall &input,
                                 const ResultBounds &bounds) {
  if (pair.got.bytes == pair.want.bytes)
    return {};
  RoughAgreement rough =
      getRoughAgreement(pair, findTypicalInput(input, bounds));
  NumberFormat format(pair.want.element);
  Judgement judgement;
  double sumOfShares = 0;
  uint64_t lastIndex = 0;
  forEachChange(pair.got, pair.want, [&](uint64_t index) {
    double distance = format.getDistance(readElement(pair.got, index),
                                         readElement(pair.want, index));
    double radius = pair.wantBounds.getRadius(index) +
                    (pair.gotBounds ? pair.gotBounds->getRadius(index) : 0);
    if (distance > radius && pair.doubt.empty()) {
      judgement = makeWrong(pair, index);
      return false;
    }
    // Two runs of the interpreter have no freedom that their bounds leave out.
    if (distance > radius && pair.gotBounds) {
      judgement = makeUndecided(pair, index);
      return false;
    }
    // Rounding may tip a conversion to the next integer.
    bool isOneStep =
        !format.isFloat() && distance == 1 && radius >= 1 && radius <= 2;
    if (isOneStep || distance <= rough.noise)
      return true;
    double scale =
        std::max(std::abs(getValue(pair.want, index)), rough.typicalResult);
    double share = distance == kUnbounded ? distance : distance / scale;
    bool isBoundUseful =
        format.isFloat() && distance <= radius && radius < scale / 2;
    if (!isBoundUseful && share > rough.share && judgement.problem.empty())
      judgement = makeUndecided(pair, index);
    sumOfShares += share;
    lastIndex = index;
    return true;
  });
  if (judgement.problem.empty() &&
      sumOfShares > getLimitOnShares(rough, countWritten(pair.wantBounds)))
    return makeUndecided(pair, lastIndex);
  return judgement;
}

Judgement compareWithRun(const KernelCall &input, const KernelCall &got,
                         const Reference &want, unsigned buffer) {
  BufferPair pair{got.buffers[buffer],
                  want.result.buffers[buffer],
                  want.bounds.buffers[buffer],
                  nullptr,
                  want.bounds.doubt,
                  want.bounds.coarsestEpsilon,
                  canBePoisoned(want.bounds, buffer)};
  return compareElements(pair, input, want.bounds);
}

Judgement compareWithReference(const KernelCall &input, const Reference &got,
                               const Reference &want, unsigned buffer) {
  BufferPair pair{
      got.result.buffers[buffer],
      want.result.buffers[buffer],
      want.bounds.buffers[buffer],
      &got.bounds.buffers[buffer],
      want.bounds.doubt.empty() ? got.bounds.doubt : want.bounds.doubt,
      std::max(got.bounds.coarsestEpsilon, want.bounds.coarsestEpsilon)};
  // The old content may happen to equal the result.
  std::optional<uint64_t> missing;
  if (pair.doubt.empty())
    pair.wantBounds.forEachWritten([&](uint64_t index) {
      if (!missing && !pair.gotBounds->isWritten(index))
        missing = index;
    });
  if (missing)
    return makeUnwritten(pair, *missing);
  return compareElements(pair, input, want.bounds);
}

bool hasNoFiniteResult(const Reference &reference, unsigned buffer) {
  const BufferBounds &bounds = reference.bounds.buffers[buffer];
  bool isAnyFinite = false;
  bounds.forEachWritten([&](uint64_t index) {
    isAnyFinite =
        isAnyFinite ||
        std::isfinite(getValue(reference.result.buffers[buffer], index));
  });
  return bounds.hasComputedValues && !isAnyFinite;
}

} // namespace tilewright
