#include "core/interpreter/AddressSpace.h"
#include "core/interpreter/Operations.h"
#include "core/support/Error.h"

#include <cstring>

using namespace mlir;

namespace tilewright::interpreter {

/// Gives each element that `mask` lets through the bits that `update` makes of
/// its number and its old bits. Those become the result of `op`, if it has one.
template <typename Update>
static llvm::Expected<Tiles>
accessElements(Operation *op, StringRef kind, TileRefs operands,
               const Tile *mask, AddressSpace &memory, Update update) {
  const Tile &addresses = *operands[0];
  Tiles results;
  if (auto load = dyn_cast<tt::LoadOp>(op); load && load.getOther())
    results.push_back(*operands[2]);
  else if (op->getNumResults() != 0)
    results.emplace_back(addresses.size());

  Type pointee = tt::getPointeeType(op->getOperand(0).getType());
  unsigned size = tt::getElementByteWidth(pointee);
  bool isBoolean = tt::getElementBitWidth(pointee) == 1;
  for (auto [index, address] : llvm::enumerate(addresses)) {
    if (mask && (*mask)[index] == 0)
      continue;
    std::optional<AddressSpace::Place> place = memory.find(address, size);
    if (!place)
      return makeError("out-of-bounds {0} at {1}", kind,
                       memory.describe(address));
    uint64_t stored = 0;
    std::memcpy(&stored, &place->buffer.bytes[place->offset], size);
    uint64_t old = isBoolean ? stored != 0 : stored;
    if (!results.empty())
      results.front()[index] = old;
    uint64_t bits = update(index, old);
    if (bits == old)
      continue;
    if (place->buffer.isReadOnly)
      return makeError("the kernel writes to '{0}', which is read-only",
                       place->buffer.name);
    memory.write(*place, &bits, size);
  }
  return results;
}

static uint64_t applyAtomic(tt::RMWOp kind, const ElementCodec &type,
                            uint64_t old, uint64_t value) {
  switch (kind) {
  case tt::RMWOp::AND:
    return old & value;
  case tt::RMWOp::OR:
    return old | value;
  case tt::RMWOp::XOR:
    return old ^ value;
  case tt::RMWOp::ADD:
    return type.wrap(old + value);
  case tt::RMWOp::FADD:
    return type.fromReal(type.toReal(old) + type.toReal(value));
  case tt::RMWOp::MAX:
    return type.toSigned(old) > type.toSigned(value) ? old : value;
  case tt::RMWOp::MIN:
    return type.toSigned(old) < type.toSigned(value) ? old : value;
  case tt::RMWOp::UMAX:
    return std::max(old, value);
  case tt::RMWOp::UMIN:
    return std::min(old, value);
  case tt::RMWOp::XCHG:
    break;
  }
  return value;
}

llvm::Expected<Tiles> accessMemory(Operation *op, TileRefs operands,
                                   AddressSpace &memory) {
  auto access = [&](StringRef kind, const Tile *mask, auto update) {
    return accessElements(op, kind, operands, mask, memory, update);
  };
  if (auto load = dyn_cast<tt::LoadOp>(op))
    return access("load", load.getMask() ? operands[1] : nullptr,
                  [](size_t, uint64_t old) { return old; });

  const Tile &values = *operands[1];
  if (auto store = dyn_cast<tt::StoreOp>(op))
    return access("store", store.getMask() ? operands[2] : nullptr,
                  [&](size_t index, uint64_t) { return values[index]; });
  if (auto atomic = dyn_cast<tt::AtomicRMWOp>(op)) {
    ElementCodec type(atomic.getType());
    auto apply = [&](size_t index, uint64_t old) {
      return applyAtomic(atomic.getAtomicRmwOp(), type, old, values[index]);
    };
    return access("atomic", atomic.getMask() ? operands[2] : nullptr, apply);
  }
  auto compareAndSwap = [&](size_t index, uint64_t old) {
    return old == values[index] ? (*operands[2])[index] : old;
  };
  return access("atomic", nullptr, compareAndSwap);
}

} // namespace tilewright::interpreter
