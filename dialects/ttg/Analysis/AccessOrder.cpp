#include "dialects/ttg/Analysis/AccessOrder.h"

#include "dialects/tt/Analysis/PointerRange.h"
#include "dialects/tt/IR/Dialect.h"
#include "dialects/ttg/IR/Dialect.h"

using namespace mlir;

namespace tilewright::ttg {

/// Global memory is MLIR's default resource. An effect on no operand, such as a
/// print's, only keeps the operation in its place.
template <typename... Effects>
static bool hasGlobalEffect(Operation *op) {
  SmallVector<MemoryEffects::EffectInstance> effects;
  if (auto declared = dyn_cast<MemoryEffectOpInterface>(op))
    declared.getEffectsOnResource(SideEffects::DefaultResource::get(), effects);
  return llvm::any_of(effects, [](const MemoryEffects::EffectInstance &effect) {
    return effect.getValue() && isa<Effects...>(effect.getEffect());
  });
}

bool accessesGlobalMemory(Operation *op) {
  return hasGlobalEffect<MemoryEffects::Read, MemoryEffects::Write>(op);
}

static bool haveKnownAddresses(Operation *first, Operation *second) {
  return isa<tt::AccessOpInterface>(first) &&
         isa<tt::AccessOpInterface>(second);
}

bool onlyReads(Operation *op) {
  auto access = dyn_cast<tt::AccessOpInterface>(op);
  return access && access.onlyReads();
}

static SmallVector<Value, 1> findPointerArguments(Value pointers) {
  SmallVector<Value, 1> arguments;
  SetVector<Value> reached;
  reached.insert(pointers);
  for (size_t next = 0; next < reached.size(); ++next) {
    Value value = reached[next];
    if (isKernelArgument(value)) {
      arguments.push_back(value);
      continue;
    }
    SmallVector<Value> sources = tt::getSourcePointers(value);
    if (sources.empty() ||
        isa_and_present<tt::LoadOp, tt::ElementwiseInlineAsmOp,
                        tt::ExternElementwiseOp>(value.getDefiningOp()))
      return {};
    reached.insert_range(sources);
  }
  return arguments;
}

AccessOrder::Facts &AccessOrder::getFacts(Operation *access) {
  std::unique_ptr<Facts> &known = facts[access];
  Value pointers = access->getOperand(0);
  if (!known)
    known = std::make_unique<Facts>(Facts{
        AddressForm(pointers), findPointerArguments(pointers), std::nullopt});
  return *known;
}

bool AccessOrder::mayShareArgument(Operation *first, Operation *second) {
  ArrayRef<Value> ours = getFacts(first).arguments;
  ArrayRef<Value> theirs = getFacts(second).arguments;
  return ours.empty() || theirs.empty() ||
         llvm::any_of(ours, [&](Value argument) {
           return llvm::is_contained(theirs, argument);
         });
}

/// Adds all that `values` are made from.
static void addAllSources(SetVector<Value> &values) {
  for (size_t next = 0; next < values.size(); ++next)
    values.insert_range(tt::getSourceValues(values[next]));
}

bool AccessOrder::isCombinedInto(Operation *load, Operation *write) {
  std::optional<DenseSet<Value>> &combined = getFacts(write).combined;
  if (!combined) {
    SetVector<Value> sources(llvm::from_range, write->getOperands());
    addAllSources(sources);
    sources.remove_if([](Value value) {
      return !isa_and_present<tt::DotOpInterface, tt::CombinerOpInterface>(
          value.getDefiningOp());
    });
    addAllSources(sources);
    combined.emplace(sources.begin(), sources.end());
  }
  return load->getNumResults() == 1 && combined->contains(load->getResult(0));
}

/// Updates of one kind give the same result in any order, if nobody looks.
static bool updatesCommute(Operation *first, Operation *second) {
  auto one = dyn_cast<tt::AtomicRMWOp>(first);
  auto other = dyn_cast<tt::AtomicRMWOp>(second);
  return one && other && one->use_empty() && other->use_empty() &&
         one.getAtomicRmwOp() == other.getAtomicRmwOp() &&
         one.getAtomicRmwOp() != tt::RMWOp::XCHG &&
         getElementTypeOrSelf(one.getType()) ==
             getElementTypeOrSelf(other.getType());
}

static Value getAccessMask(Operation *access) {
  return cast<tt::AccessOpInterface>(access).getMask();
}

/// Whether `store` is a plain store, active wherever `other` is. It would race
/// with itself if it named an element twice.
static bool storesAllOf(Operation *store, Operation *other,
                        Operation *crossedLoop) {
  if (!isa<tt::StoreOp>(store))
    return false;
  Value mask = getAccessMask(store);
  return !mask || (mask == getAccessMask(other) &&
                   !(crossedLoop && variesInLoop(mask, crossedLoop)));
}

static OverlapQuery makeOverlapQuery(Operation *earlier, Operation *later,
                                     Operation *crossedLoop) {
  return {.crossedLoop = crossedLoop,
          .hasDistinctElements = storesAllOf(earlier, later, crossedLoop) ||
                                 storesAllOf(later, earlier, crossedLoop)};
}

Overlap AccessOrder::findDependence(Operation *earlier, Operation *later,
                                    Operation *crossedLoop) {
  bool eitherWrites = hasGlobalEffect<MemoryEffects::Write>(earlier) ||
                      hasGlobalEffect<MemoryEffects::Write>(later);
  if (!eitherWrites || updatesCommute(earlier, later))
    return Overlap::None;
  if (!haveKnownAddresses(earlier, later))
    return Overlap::Unknown;
  const AddressForm &first = getFacts(earlier).form;
  const AddressForm &second = getFacts(later).form;
  OverlapQuery query = makeOverlapQuery(earlier, later, crossedLoop);
  if (mayShareArgument(earlier, later))
    return findOverlap(first, second, query);
  if (!onlyReads(earlier))
    return Overlap::None;

  query.equatesArguments = true;
  bool isElementwise =
      first.shape == second.shape &&
      (first.elementBytes != second.elementBytes ||
       findOverlap(first, second, query) != Overlap::Unknown) &&
      !isCombinedInto(earlier, later);
  return isElementwise ? Overlap::SamePosition : Overlap::Unknown;
}

Overlap AccessOrder::findInPlaceDependence(Operation *earlier, Operation *later,
                                           Operation *crossedLoop) {
  if (!haveKnownAddresses(earlier, later) || onlyReads(earlier) ||
      updatesCommute(earlier, later) || mayShareArgument(earlier, later))
    return Overlap::None;
  const AddressForm &first = getFacts(earlier).form;
  const AddressForm &second = getFacts(later).form;
  if (first.elementBytes != second.elementBytes || !startAlike(first, second))
    return Overlap::None;
  OverlapQuery query = makeOverlapQuery(earlier, later, crossedLoop);
  query.equatesArguments = true;
  return findOverlap(first, second, query);
}

} // namespace tilewright::ttg
