#include "core/frontend/native/Native.h"
#include "core/frontend/tensor/Broadcast.h"
#include "core/frontend/tensor/Cast.h"
#include "dialects/tt/IR/Dialect.h"

namespace tilewright::frontend {
namespace {

using OptionalTensor = std::optional<Tensor>;
using OptionalString = std::optional<StringRef>;

/// The operands of a memory operation, in one shape and in their stored types.
struct Access {
  Tensor pointer;
  /// Null where absent.
  Tensor value;
  Tensor mask;
  /// As the user sees it. Memory holds an int1 as an int8.
  DType element;

  DType getStoredType() const { return pointer.dtype.getPointee(); }
};

enum class Direction : uint8_t { Read, Write };

Access prepareAccess(TensorBuilder &builder, Direction direction,
                     Tensor pointer, OptionalTensor value,
                     OptionalTensor mask) {
  Access access = {pointer, value.value_or(Tensor()), mask.value_or(Tensor()),
                   pointer.dtype.getPointee()};
  // The library prepares the operands of these.
  if (tt::isBlockPointer(pointer.value.getType()))
    return access;
  if (!pointer.dtype.isPointer())
    builder.fail("needs a pointer, but got {0}", pointer);
  if (mask && !mask->dtype.isBool())
    builder.fail("needs a boolean mask, but got {0}", *mask);
  if (access.element.isBool())
    access.pointer =
        cast(builder, pointer, DType(ScalarType::I8).getPointerTo());
  for (const Tensor &operand : {access.mask, access.value})
    if (pointer.isScalar() && !operand.isScalar())
      builder.fail("got a single pointer, so it cannot take {0}", operand);
  // By way of the user's type, so that a bool is `value != 0`, not a low byte.
  access.value = cast(builder, cast(builder, access.value, access.element),
                      access.getStoredType());
  // Only a load of several elements may repeat its pointers.
  if (direction == Direction::Read && !pointer.isScalar())
    broadcast(builder, {&access.pointer, &access.mask, &access.value});
  for (Tensor *operand : {&access.mask, &access.value})
    *operand = broadcastTo(builder, *operand, access.pointer.getShape());
  return access;
}

constexpr StringRef kLoadModifiers = "'.ca', '.cg', '.cs' or '.cv'";
constexpr StringRef kStoreModifiers = "'.wb', '.cg', '.cs' or '.wt'";

tt::CacheModifier parseCacheModifier(TensorBuilder &builder,
                                     OptionalString text, StringRef choices) {
  if (!text || text->empty())
    return tt::CacheModifier::NONE;
  bool isAllowed = choices.contains(("'" + *text + "'").str());
  return requireChoice(
      builder,
      isAllowed ? tt::symbolizeCacheModifier(text->drop_front()) : std::nullopt,
      *text, choices);
}

tt::EvictionPolicy parseEviction(TensorBuilder &builder, OptionalString text) {
  if (!text || text->empty())
    return tt::EvictionPolicy::NORMAL;
  return requireChoice(builder, tt::symbolizeEvictionPolicy(*text), *text,
                       "'evict_first' or 'evict_last'");
}

tt::MemSemantic parseSemantic(TensorBuilder &builder, StringRef text) {
  return requireChoice(builder, tt::symbolizeMemSemantic(text), text,
                       "'acquire', 'release', 'acq_rel' or 'relaxed'");
}

tt::MemSyncScope parseScope(TensorBuilder &builder, OptionalString text) {
  if (!text || text->empty())
    return tt::MemSyncScope::GPU;
  return requireChoice(builder, tt::symbolizeMemSyncScope(*text), *text,
                       "'gpu', 'cta' or 'sys'");
}

Tensor load(TensorBuilder &builder, Tensor pointer, OptionalTensor mask,
            OptionalTensor other, OptionalString cache, OptionalString eviction,
            bool isVolatile, const Shape &checkedAxes, bool padsWithNaN) {
  if (other && !mask)
    return builder.fail("got 'other' without a mask");
  Access access = prepareAccess(builder, Direction::Read, pointer, other, mask);
  auto op = builder.create<tt::LoadOp>(
      access.pointer, access.mask, access.value,
      parseCacheModifier(builder, cache, kLoadModifiers),
      parseEviction(builder, eviction), isVolatile);
  if (!op)
    return nullptr;
  op.setBoundaryCheck(llvm::to_vector_of<int32_t>(checkedAxes));
  if (padsWithNaN)
    op.setPadding(tt::PaddingOption::PAD_NAN);
  return cast(builder, {op, access.getStoredType()}, access.element);
}

void store(TensorBuilder &builder, Tensor pointer, Tensor value,
           OptionalTensor mask, OptionalString cache, OptionalString eviction,
           const Shape &checkedAxes) {
  Access access =
      prepareAccess(builder, Direction::Write, pointer, value, mask);
  builder.create<tt::StoreOp>(
      access.pointer, access.value, access.mask,
      llvm::to_vector_of<int32_t>(checkedAxes),
      parseCacheModifier(builder, cache, kStoreModifiers),
      parseEviction(builder, eviction));
}

Tensor atomicUpdate(TensorBuilder &builder, StringRef kind, Tensor pointer,
                    Tensor value, OptionalTensor mask, StringRef semantic,
                    OptionalString scope) {
  Access access =
      prepareAccess(builder, Direction::Write, pointer, value, mask);
  return builder.emit<tt::AtomicRMWOp>(
      access.getStoredType(), pointer.getShape(),
      requireChoice(builder, tt::symbolizeRMWOp(kind), kind,
                    "an atomic operation"),
      access.pointer, access.value, access.mask,
      parseSemantic(builder, semantic), parseScope(builder, scope));
}

Tensor compareAndSwap(TensorBuilder &builder, Tensor pointer, Tensor expected,
                      Tensor value, StringRef semantic, OptionalString scope) {
  Access compared =
      prepareAccess(builder, Direction::Write, pointer, expected, {});
  Access access = prepareAccess(builder, Direction::Write, pointer, value, {});
  return builder.emit<tt::AtomicCASOp>(
      access.getStoredType(), pointer.getShape(), access.pointer,
      compared.value, access.value, parseSemantic(builder, semantic),
      parseScope(builder, scope));
}

Tensor atomicLoad(TensorBuilder &builder, Tensor pointer, OptionalTensor mask,
                  StringRef semantic, OptionalString scope) {
  Access access = prepareAccess(builder, Direction::Read, pointer, {}, mask);
  Tensor stored = builder.emit<tt::AtomicLoadOp>(
      access.getStoredType(), access.pointer.getShape(), access.pointer,
      access.mask, parseSemantic(builder, semantic),
      parseScope(builder, scope));
  return cast(builder, stored, access.element);
}

void atomicStore(TensorBuilder &builder, Tensor pointer, Tensor value,
                 OptionalTensor mask, StringRef semantic,
                 OptionalString scope) {
  Access access =
      prepareAccess(builder, Direction::Write, pointer, value, mask);
  builder.create<tt::AtomicStoreOp>(access.pointer, access.value, access.mask,
                                    parseSemantic(builder, semantic),
                                    parseScope(builder, scope));
}

Tensor atomicPoll(TensorBuilder &builder, Tensor pointer, Tensor expected,
                  StringRef semantic, OptionalString scope,
                  OptionalTensor timeout) {
  Access access =
      prepareAccess(builder, Direction::Write, pointer, expected, {});
  Tensor limit = cast(builder, toScalar(builder, timeout.value_or(Tensor())),
                      ScalarType::U64);
  return builder.emit<tt::AtomicPollOp>(
      ScalarType::I1, pointer.getShape(), access.pointer, access.value, limit,
      parseSemantic(builder, semantic), parseScope(builder, scope));
}

} // namespace

void addMemoryNatives(NativeTable &natives) {
  natives["load(pointer, mask, other, cache_modifier, eviction_policy, "
          "volatile, boundary_check=(), pads_with_nan=False)"] = adapt<load>;
  natives["store(pointer, value, mask, cache_modifier, eviction_policy, "
          "boundary_check=())"] = adapt<store>;
  natives["atomic_update(kind, pointer, val, mask, sem, scope)"] =
      adapt<atomicUpdate>;
  natives["atomic_cas(pointer, cmp, val, sem, scope)"] = adapt<compareAndSwap>;
  natives["atomic_load(pointer, mask, sem, scope)"] = adapt<atomicLoad>;
  natives["atomic_store(pointer, val, mask, sem, scope)"] = adapt<atomicStore>;
  natives["atomic_poll(pointer, expected_value, sem, scope, timeout_ns)"] =
      adapt<atomicPoll>;
}

} // namespace tilewright::frontend
