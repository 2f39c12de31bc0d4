// A buffer's radii are kept in the buffer's own element type, whatever the type
// of the pointer that reaches them.

#include "core/evaluate/compare/bounds/Operations.h"
#include "core/interpreter/AddressSpace.h"

#include <bit>
#include <cmath>

using namespace mlir;

namespace tilewright::bounds {

using interpreter::AddressSpace;

ShadowMemory::ShadowMemory(const KernelCall &call, ResultBounds &bounds)
    : bounds(bounds), sums(call.buffers.size()) {
  bounds.buffers.resize(call.buffers.size());
  for (const Buffer &buffer : call.buffers)
    formats.emplace_back(buffer.element);
}

/// The interpreter has checked that these lanes lie inside their buffers.
template <typename Visitor>
void ShadowMemory::forEachLane(const Step &step, const Tile *mask,
                               Visitor visit) const {
  unsigned bytes = tt::getElementByteWidth(
      tt::getPointeeType(step.op->getOperand(0).getType()));
  for (auto [lane, address] : llvm::enumerate(*step.operands[0])) {
    if (mask && (*mask)[lane] == 0)
      continue;
    auto buffer = static_cast<unsigned>(AddressSpace::getRegion(address));
    uint64_t offset = address - AddressSpace::getAddress(buffer);
    int shift = std::countr_zero(formats[buffer].getWidth() / 8);
    visit(lane, Place{buffer, offset >> shift, (offset + bytes - 1) >> shift});
  }
}

double ShadowMemory::read(const Place &place, uint64_t bits,
                          const NumberFormat &format) {
  BufferBounds &buffer = bounds.buffers[place.buffer];
  buffer.needsOldContent = true;
  if (!buffer.isWritten())
    return 0;
  double radius = 0;
  for (uint64_t index = place.first; index <= place.last; ++index)
    radius = std::max(radius, buffer.getRadius(index));
  return formats[place.buffer].reinterpret(bits, radius, format);
}

/// `radius` is in the buffer's type, and `format` is that of the access.
void ShadowMemory::write(const Place &place, double radius,
                         const NumberFormat &format) {
  BufferBounds &buffer = bounds.buffers[place.buffer];
  if (std::max(format.getWidth(), 8U) < formats[place.buffer].getWidth()) {
    buffer.needsOldContent = true;
    radius = std::max(radius, buffer.getRadius(place.first));
  }
  for (uint64_t index = place.first; index <= place.last; ++index)
    buffer.write(index, radius);
}

Radii ShadowMemory::load(const Step &step) {
  auto op = cast<tt::LoadOp>(step.op);
  NumberFormat format(op.getType());
  const Tile &result = step.results.front();
  Radii radii = op.getOther() ? *step.radii[2] : Radii();
  auto setRadius = [&](size_t lane, double radius) {
    if (radius == 0 && radii.empty())
      return;
    radii.resize(result.size());
    radii[lane] = radius;
  };
  forEachLane(step, op.getMask() ? step.operands[1] : nullptr,
              [&](size_t lane, const Place &place) {
                setRadius(lane, read(place, result[lane], format));
              });
  // With another address or mask, a lane could read anything.
  for (const Radii *uncertain : step.radii.take_front(2))
    for (auto [lane, radius] : llvm::enumerate(*uncertain))
      if (radius > 0)
        setRadius(lane, kUnbounded);
  return radii;
}

static bool isConstantOrArgument(Value value) {
  Operation *op = value.getDefiningOp();
  if (!op)
    return isa<tt::FuncOp>(value.getParentBlock()->getParentOp());
  if (isa<tt::SplatOp, tt::BroadcastOp, arith::ExtFOp, arith::TruncFOp>(op))
    return isConstantOrArgument(op->getOperand(0));
  return isa<arith::ConstantOp>(op);
}

void ShadowMemory::store(const Step &step) {
  auto op = cast<tt::StoreOp>(step.op);
  NumberFormat format(op.getValue().getType());
  bool isComputed = !isConstantOrArgument(op.getValue());
  forEachLane(step, op.getMask() ? step.operands[2] : nullptr,
              [&](size_t lane, const Place &place) {
                bounds.buffers[place.buffer].hasComputedValues |= isComputed;
                write(place,
                      format.reinterpret(step.getBits(1, lane),
                                         step.getRadius(1, lane),
                                         formats[place.buffer]),
                      format);
              });
}

/// What one atomic addition of floats adds to its element's radius.
double ShadowMemory::boundAtomicSum(const Step &step, size_t lane,
                                    const Place &place,
                                    const NumberFormat &format) {
  double old = format.toReal(step.results.front()[lane]);
  double term = format.toReal(step.getBits(1, lane));
  double exact = old + term;
  if (!std::isfinite(exact) || term == 0)
    return 0;
  double error =
      format.getWidth() == 64
          ? format.getSpacing(exact)
          : getDistance(format.round(exact, APFloat::rmNearestTiesToEven),
                        exact);
  if (!step.allowance.coversTargets)
    return error;

  // In any order, each addition rounds a sum of at most all the magnitudes.
  AtomicSum &sum = sums[place.buffer][place.first];
  auto getOrderError = [&] {
    return sum.count * format.getSpacing(sum.magnitude) / 2;
  };
  double before = getOrderError();
  sum.count += 1;
  sum.magnitude = std::max(sum.magnitude, std::abs(old)) + std::abs(term);
  return error + getOrderError() - before;
}

Radii ShadowMemory::update(const Step &step) {
  using enum tt::RMWOp;
  auto op = dyn_cast<tt::AtomicRMWOp>(step.op);
  tt::RMWOp kind = op ? op.getAtomicRmwOp() : XCHG;
  unsigned valueOperand = op ? 1 : 2;
  NumberFormat format(step.op->getResult(0).getType());
  const Tile &old = step.results.front();

  Radii radii(old.size());
  auto updateLane = [&](size_t lane, const Place &place) {
    radii[lane] = read(place, old[lane], format);
    double radius = bounds.buffers[place.buffer].getRadius(place.first);
    double added = format.reinterpret(step.getBits(valueOperand, lane),
                                      step.getRadius(valueOperand, lane),
                                      formats[place.buffer]);
    if (kind == FADD)
      radius += added + boundAtomicSum(step, lane, place, format);
    else if (kind == ADD)
      radius += added;
    else if (kind == AND || kind == OR || kind == XOR)
      radius = radius + added > 0 ? kUnbounded : 0;
    else
      radius = std::max(radius, added);
    bounds.buffers[place.buffer].hasComputedValues = true;
    write(place, radius, format);
  };
  forEachLane(step, op && op.getMask() ? step.operands[2] : nullptr,
              updateLane);
  return radii;
}

} // namespace tilewright::bounds
