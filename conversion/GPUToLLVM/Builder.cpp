#include "conversion/GPUToLLVM/Builder.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"

namespace tilewright::simt {

namespace pattern = llvm::PatternMatch;

Builder::Builder(llvm::Module &module)
    : IRBuilder(module.getContext(),
                llvm::InstSimplifyFolder(module.getDataLayout())),
      module(module) {}

unsigned Builder::getBitWidth(llvm::Type *type) const {
  return module.getDataLayout().getTypeSizeInBits(type);
}

//===----------------------------------------------------------------------===//
// Integers
//===----------------------------------------------------------------------===//

Sum Builder::splitSum(Value *value) {
  if (auto *constant = llvm::dyn_cast<llvm::ConstantInt>(value))
    return {llvm::Constant::getNullValue(value->getType()),
            constant->getValue()};
  Value *rest = nullptr;
  const llvm::APInt *constant = nullptr;
  if (pattern::match(value, pattern::m_Add(pattern::m_Value(rest),
                                           pattern::m_APInt(constant))))
    return {rest, *constant};
  return {value, llvm::APInt::getZero(value->getType()->getIntegerBitWidth())};
}

Value *Builder::addConstant(Value *value, const llvm::APInt &constant) {
  Sum sum = splitSum(value);
  return CreateAdd(sum.rest, getInt(sum.constant + constant));
}

Value *Builder::add(Value *lhs, Value *rhs) {
  Sum left = splitSum(lhs);
  Sum right = splitSum(rhs);
  return addConstant(CreateAdd(left.rest, right.rest),
                     left.constant + right.constant);
}

Value *Builder::subtract(Value *lhs, Value *rhs) {
  Sum left = splitSum(lhs);
  Sum right = splitSum(rhs);
  return addConstant(CreateSub(left.rest, right.rest),
                     left.constant - right.constant);
}

Value *Builder::multiply(Value *lhs, Value *rhs) {
  if (llvm::isa<llvm::ConstantInt>(lhs))
    std::swap(lhs, rhs);
  auto *factor = llvm::dyn_cast<llvm::ConstantInt>(rhs);
  if (!factor)
    return CreateMul(lhs, rhs);
  Sum sum = splitSum(lhs);
  const llvm::APInt &scale = factor->getValue();
  Value *scaled = scale.isPowerOf2() ? CreateShl(sum.rest, scale.logBase2())
                                     : CreateMul(sum.rest, factor);
  return addConstant(scaled, sum.constant * scale);
}

Value *Builder::resizeInteger(Value *value, llvm::Type *type, bool isSigned) {
  Sum sum = splitSum(value);
  unsigned width = type->getIntegerBitWidth();
  // Extension distributes over a sum that has no carries.
  bool distributes =
      width <= sum.constant.getBitWidth() ||
      (sum.constant.isStrictlyPositive() &&
       sum.constant.isSubsetOf(
           llvm::computeKnownBits(sum.rest, module.getDataLayout()).Zero));
  if (!distributes)
    return CreateIntCast(value, type, isSigned);
  return addConstant(CreateIntCast(sum.rest, type, isSigned),
                     sum.constant.zextOrTrunc(width));
}

Value *Builder::anyBitSet(Value *value, uint32_t mask) {
  return CreateICmpNE(CreateAnd(value, mask), getInt32(0));
}

Value *Builder::combineBases(ArrayRef<uint32_t> bases, Value *index) {
  // All bits that move by the same distance take one mask and one shift.
  llvm::SmallMapVector<int, uint32_t, 4> maskByDistance;
  for (auto [from, basis] : llvm::enumerate(bases))
    for (uint32_t bits = basis; bits != 0; bits &= bits - 1)
      maskByDistance[llvm::countr_zero(bits) - static_cast<int>(from)] |=
          1U << from;

  Value *result = getInt32(0);
  uint32_t filled = 0;
  for (auto [distance, mask] : maskByDistance) {
    uint32_t target = distance < 0 ? mask >> -distance : mask << distance;
    Value *term = CreateAnd(index, mask);
    term =
        distance < 0 ? CreateLShr(term, -distance) : CreateShl(term, distance);
    result = (filled & target) != 0 ? CreateXor(result, term)
                                    : CreateOr(result, term);
    filled |= target;
  }
  return result;
}

//===----------------------------------------------------------------------===//
// Packing
//===----------------------------------------------------------------------===//

llvm::Type *Builder::getStorageType(llvm::Type *type) {
  if (type->isPointerTy())
    return getInt64Ty();
  return type->isIntegerTy(1) ? getInt8Ty() : type;
}

Values Builder::toStorage(ArrayRef<Value *> values) {
  return llvm::map_to_vector<8>(values, [&](Value *value) {
    llvm::Type *type = getStorageType(value->getType());
    return value->getType()->isPointerTy() ? CreatePtrToInt(value, type)
                                           : CreateZExtOrBitCast(value, type);
  });
}

Values Builder::fromStorage(ArrayRef<Value *> values, llvm::Type *type) {
  return llvm::map_to_vector<8>(values, [&](Value *value) {
    if (type->isPointerTy())
      return CreateIntToPtr(value, type);
    return type->isIntegerTy(1) ? CreateIsNotNull(value) : value;
  });
}

llvm::Type *Builder::getPackedType(llvm::Type *element, unsigned count) {
  if (count == 1)
    return element;
  unsigned bits = getBitWidth(element);
  if (bits >= kWordBits)
    return llvm::FixedVectorType::get(element, count);
  if (bits * count <= kWordBits)
    return getIntNTy(bits * count);
  return llvm::FixedVectorType::get(getInt32Ty(), bits * count / kWordBits);
}

/// The one vector from which all `elements` were extracted, and where.
static Value *findSourceVector(ArrayRef<Value *> elements,
                               llvm::SmallVectorImpl<int> &positions) {
  Value *source = nullptr;
  for (Value *element : elements) {
    Value *vector = nullptr;
    uint64_t position = 0;
    if (!pattern::match(
            element, pattern::m_ExtractElt(pattern::m_Value(vector),
                                           pattern::m_ConstantInt(position))) ||
        (source && vector != source))
      return nullptr;
    source = vector;
    positions.push_back(static_cast<int>(position));
  }
  return source;
}

Value *Builder::buildVector(ArrayRef<Value *> elements) {
  if (elements.size() == 1)
    return elements.front();
  SmallVector<int, 16> positions;
  if (Value *source = findSourceVector(elements, positions))
    return CreateShuffleVector(source, positions);
  Value *vector = llvm::PoisonValue::get(
      llvm::FixedVectorType::get(elements.front()->getType(), elements.size()));
  for (auto [position, element] : llvm::enumerate(elements))
    vector = CreateInsertElement(vector, element, position);
  return vector;
}

Values Builder::splitVector(Value *vector) {
  auto *type = llvm::dyn_cast<llvm::FixedVectorType>(vector->getType());
  if (!type)
    return {vector};
  Values elements;
  for (unsigned position = 0; position < type->getNumElements(); ++position)
    elements.push_back(CreateExtractElement(vector, position));
  return elements;
}

Values Builder::splitResults(Value *call) {
  auto *type = llvm::dyn_cast<llvm::StructType>(call->getType());
  if (!type)
    return {call};
  return llvm::map_to_vector<8>(
      llvm::seq(type->getNumElements()),
      [&](unsigned field) { return CreateExtractValue(call, field); });
}

Value *Builder::pack(ArrayRef<Value *> elements, llvm::Type *type) {
  llvm::Type *element = elements.front()->getType();
  if (!type)
    type = getPackedType(element, elements.size());
  unsigned bits = getBitWidth(element);
  // Code generators handle long vectors of narrow elements badly.
  if (bits < kWordBits && bits * elements.size() > kWordBits)
    return CreateBitCast(buildVector(toWords(elements)), type);
  return CreateBitCast(buildVector(elements), type);
}

Values Builder::unpack(Value *packed, llvm::Type *element) {
  unsigned bits = getBitWidth(element);
  unsigned count = getBitWidth(packed->getType()) / bits;
  if (count == 1)
    return {CreateBitCast(packed, element)};
  if (bits < kWordBits && bits * count > kWordBits)
    return fromWords(unpack(packed, getInt32Ty()), element, count);
  return splitVector(
      CreateBitCast(packed, llvm::FixedVectorType::get(element, count)));
}

Values Builder::toWords(ArrayRef<Value *> elements) {
  unsigned bits = getBitWidth(elements.front()->getType());
  Values words;
  if (bits >= kWordBits) {
    for (Value *element : elements)
      llvm::append_range(words, unpack(element, getInt32Ty()));
    return words;
  }
  while (!elements.empty()) {
    ArrayRef<Value *> group = elements.take_front(kWordBits / bits);
    elements = elements.drop_front(group.size());
    words.push_back(
        CreateZExt(pack(group, getIntNTy(bits * group.size())), getInt32Ty()));
  }
  return words;
}

Values Builder::fromWords(ArrayRef<Value *> words, llvm::Type *element,
                          unsigned count) {
  unsigned bits = getBitWidth(element);
  if (bits * count < kWordBits)
    return unpack(CreateTrunc(words.front(), getIntNTy(bits * count)), element);
  unsigned wordsPerGroup = std::max(bits / kWordBits, 1U);
  Values elements;
  for (; !words.empty(); words = words.drop_front(wordsPerGroup))
    llvm::append_range(
        elements,
        unpack(buildVector(words.take_front(wordsPerGroup)), element));
  return elements;
}

Values Builder::mapWords(ArrayRef<Value *> values,
                         llvm::function_ref<Value *(Value *word)> permute) {
  llvm::Type *type = values.front()->getType();
  Values words = llvm::map_to_vector<8>(toWords(toStorage(values)), permute);
  return fromStorage(fromWords(words, getStorageType(type), values.size()),
                     type);
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

Value *Builder::createVariable(llvm::Type *type, llvm::Constant *initial) {
  InsertPointGuard guard(*this);
  SetInsertPointPastAllocas(GetInsertBlock()->getParent());
  Value *variable = CreateAlloca(type);
  if (initial)
    CreateStore(initial, variable);
  return variable;
}

llvm::BasicBlock *Builder::createBlock(const llvm::Twine &name) {
  return llvm::BasicBlock::Create(getContext(), name,
                                  GetInsertBlock()->getParent());
}

void Builder::enterBlock(llvm::BasicBlock *block) {
  llvm::BasicBlock *last = &block->getParent()->back();
  if (block != last)
    block->moveAfter(last);
  SetInsertPoint(block);
}

Values Builder::mergeEdges(const Edge &first, const Edge &second) {
  Values merged;
  for (auto [one, other] : llvm::zip_equal(first.values, second.values)) {
    llvm::PHINode *phi = CreatePHI(one->getType(), 2);
    phi->addIncoming(one, first.source);
    phi->addIncoming(other, second.source);
    merged.push_back(phi);
  }
  return merged;
}

Values Builder::runIfElse(Value *condition, llvm::function_ref<Values()> body,
                          llvm::function_ref<Values()> otherwise) {
  if (auto *constant = llvm::dyn_cast<llvm::ConstantInt>(condition))
    return constant->isOne() ? body() : otherwise();

  llvm::BasicBlock *thenBlock = createBlock("then");
  llvm::BasicBlock *elseBlock = createBlock("else");
  llvm::BasicBlock *exit = createBlock("if.end");
  CreateCondBr(condition, thenBlock, elseBlock);
  auto emitBranch = [&](llvm::BasicBlock *block, auto emit) {
    enterBlock(block);
    Edge edge{emit(), GetInsertBlock()};
    CreateBr(exit);
    return edge;
  };
  Edge thenEdge = emitBranch(thenBlock, body);
  Edge elseEdge = emitBranch(elseBlock, otherwise);
  enterBlock(exit);
  return mergeEdges(thenEdge, elseEdge);
}

Values Builder::runIf(Value *condition, ArrayRef<Value *> otherwise,
                      llvm::function_ref<Values()> body) {
  return runIfElse(condition, body, [&] { return Values(otherwise); });
}

void Builder::runIf(Value *condition, llvm::function_ref<void()> body) {
  runIf(condition, {}, [&] {
    body();
    return Values();
  });
}

} // namespace tilewright::simt
