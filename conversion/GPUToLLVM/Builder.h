// An LLVM IR builder that keeps the IR of a SIMT kernel small as it is made,
// so that almost no optimization has to follow. It simplifies each instruction
// on creation, and adds two habits of its own:
//
//  - Sums keep their constant outermost: (x + 1) + (y + 2) is (x + y) + 3. The
//    elements of an index tensor then share x + y, and an address can move the
//    3 into its instruction's immediate field.
//  - Packing undoes unpacking. A loaded vector that goes on to a store or to a
//    matrix instruction is never rebuilt from its elements.

#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Analysis/InstSimplifyFolder.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

namespace tilewright::simt {

using llvm::ArrayRef;
using llvm::SmallVector;
using llvm::Value;

/// What one lane holds of a tensor: one scalar for each register of its layout.
using Values = SmallVector<Value *, 8>;

constexpr unsigned kGlobalAddressSpace = 1;
constexpr unsigned kSharedAddressSpace = 3;
/// The width of a register, and of the widest memory access.
constexpr unsigned kWordBits = 32;
constexpr unsigned kMaxAccessBits = 128;

/// An integer taken apart as `rest + constant`.
struct Sum {
  Value *rest;
  llvm::APInt constant;
};

/// The values that leave a block along one edge.
struct Edge {
  Values values;
  llvm::BasicBlock *source;
};

class Builder : public llvm::IRBuilder<llvm::InstSimplifyFolder> {
public:
  explicit Builder(llvm::Module &module);

  llvm::Module &getModule() const { return module; }
  unsigned getBitWidth(llvm::Type *type) const;
  Value *getFloat(double x) { return llvm::ConstantFP::get(getFloatTy(), x); }

  //===--- Integers -------------------------------------------------------===//

  static Sum splitSum(Value *value);
  Value *add(Value *lhs, Value *rhs);
  Value *subtract(Value *lhs, Value *rhs);
  Value *multiply(Value *lhs, Value *rhs);
  Value *resizeInteger(Value *value, llvm::Type *type, bool isSigned);

  /// Whether any bit of `mask` is set in the i32 `value`.
  Value *anyBitSet(Value *value, uint32_t mask);

  /// The xor of the `bases` that the bits of the i32 `index` select.
  Value *combineBases(ArrayRef<uint32_t> bases, Value *index);

  //===--- Packing --------------------------------------------------------===//

  /// Memory and lane permutes carry an i1 as an i8, and a pointer as an i64.
  llvm::Type *getStorageType(llvm::Type *type);
  Values toStorage(ArrayRef<Value *> values);
  Values fromStorage(ArrayRef<Value *> values, llvm::Type *type);

  /// The type in which `count` elements travel best: whole words if possible.
  llvm::Type *getPackedType(llvm::Type *element, unsigned count);

  /// A vector of the elements, or the only one.
  Value *buildVector(ArrayRef<Value *> elements);
  /// The elements of a vector, or a scalar itself.
  Values splitVector(Value *vector);
  /// The fields of a call's result if it is a struct, or else that result.
  Values splitResults(Value *call);

  /// The bits of the elements as one value of `type`, or of the packed type.
  Value *pack(ArrayRef<Value *> elements, llvm::Type *type = nullptr);
  Values unpack(Value *packed, llvm::Type *element);

  /// Elements as i32 words, the last of which may be only partly filled.
  Values toWords(ArrayRef<Value *> elements);
  Values fromWords(ArrayRef<Value *> words, llvm::Type *element,
                   unsigned count);

  /// Applies a lane permute, which works on words, to values of any one type.
  Values mapWords(ArrayRef<Value *> values,
                  llvm::function_ref<Value *(Value *word)> permute);

  //===--- Control flow ---------------------------------------------------===//

  /// A variable in the lane's private memory.
  Value *createVariable(llvm::Type *type, llvm::Constant *initial = nullptr);

  llvm::BasicBlock *createBlock(const llvm::Twine &name);
  /// Moves `block` to the end of the function and continues there.
  void enterBlock(llvm::BasicBlock *block);

  /// Runs `body` in the lanes where `condition` holds. Returns its results
  /// there, and `otherwise` in the other lanes.
  Values runIf(Value *condition, ArrayRef<Value *> otherwise,
               llvm::function_ref<Values()> body);
  void runIf(Value *condition, llvm::function_ref<void()> body);
  Values runIfElse(Value *condition, llvm::function_ref<Values()> body,
                   llvm::function_ref<Values()> otherwise);

  /// Joins two edges at the start of the current block.
  Values mergeEdges(const Edge &first, const Edge &second);

private:
  Value *addConstant(Value *value, const llvm::APInt &constant);

  llvm::Module &module;
};

} // namespace tilewright::simt
