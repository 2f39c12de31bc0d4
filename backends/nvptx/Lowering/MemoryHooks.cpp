// Predicated accesses, `ldmatrix`, `cp.async` and atomics.

#include "backends/nvptx/Lowering/Hooks.h"

#include "backends/nvptx/IR/Dialect.h"

#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicsNVPTX.h"

#include <map>

namespace tilewright::nvptx {

using llvm::AtomicRMWInst;
using ttg::Input;

/// The constraint for a register of an integer type.
static llvm::StringRef getRegisterClass(llvm::Type *type) {
  return type->isIntegerTy(16) ? "h" : type->isIntegerTy(32) ? "r" : "l";
}

/// Calls assembly that touches memory.
static Value *callAssembly(Builder &b, llvm::Type *result,
                           const std::string &text,
                           const std::string &constraints,
                           ArrayRef<Value *> operands) {
  auto *type = llvm::FunctionType::get(
      result, llvm::map_to_vector(operands, std::mem_fn(&Value::getType)),
      /*isVarArg=*/false);
  return b.CreateCall(llvm::InlineAsm::get(type, text,
                                           constraints + "~{memory}",
                                           /*hasSideEffects=*/true),
                      operands);
}

namespace {
/// The registers of one access, which are the first operands of its assembly.
struct AccessRegisters {
  AccessRegisters(Builder &b, Value *value)
      : bits(b.getBitWidth(value->getType())) {
    Value *integer =
        b.CreateBitCast(value, b.getPackedType(b.getInt8Ty(), bits / 8));
    // PTX has no 8-bit registers.
    registers = b.splitVector(bits == 8 ? b.CreateZExt(integer, b.getInt16Ty())
                                        : integer);
  }

  /// As in "v2.b32".
  std::string getTypeName() const {
    return registers.size() == 1
               ? llvm::formatv("b{0}", bits).str()
               : llvm::formatv("v{0}.b32", registers.size()).str();
  }

  /// As in "{$0, $1}".
  std::string getList() const {
    std::string list = "$0";
    for (size_t index = 1; index < registers.size(); ++index)
      list += ", $" + std::to_string(index);
    return registers.size() == 1 ? list : "{" + list + "}";
  }

  /// `prefix` and the register class, for each.
  std::string getConstraints(llvm::StringRef prefix) const {
    std::string constraints;
    for (Value *each : registers)
      constraints += (prefix + getRegisterClass(each->getType()) + ",").str();
    return constraints;
  }

  unsigned bits;
  Values registers;
};
} // namespace

/// As in ".cg"; empty unless `cache` is one of the `allowed` operators.
static std::string getCacheOperator(tt::CacheModifier cache,
                                    ArrayRef<tt::CacheModifier> allowed) {
  if (!llvm::is_contained(allowed, cache))
    return "";
  return "." + tt::stringifyCacheModifier(cache).str();
}

/// LLVM has only branches for this. They make long code, and driver 580 was
/// seen to drop an instruction from a row of hundreds of them.
Value *Hooks::loadIf(Builder &b, Value *mask, Value *pointer, Value *other,
                     tt::CacheModifier cache) {
  using enum tt::CacheModifier;
  AccessRegisters data(b, other);
  size_t count = data.registers.size();
  std::string constraints = data.getConstraints("=") + "b,l,";
  Values operands = {mask, pointer};
  llvm::SmallVector<llvm::Type *> types;
  for (auto [index, initial] : llvm::enumerate(data.registers)) {
    constraints += std::to_string(index) + ",";
    operands.push_back(initial);
    types.push_back(initial->getType());
  }
  Value *loaded = callAssembly(
      b, count == 1 ? types[0] : llvm::StructType::get(b.getContext(), types),
      llvm::formatv("@${0} ld.global{1}.{2} {3}, [${4}];", count,
                    getCacheOperator(cache, {CA, CG, CS}), data.getTypeName(),
                    data.getList(), count + 1),
      constraints, operands);
  loaded = b.buildVector(b.splitResults(loaded));
  if (data.bits == 8)
    loaded = b.CreateTrunc(loaded, b.getInt8Ty());
  return b.CreateBitCast(loaded, other->getType());
}

void Hooks::storeIf(Builder &b, Value *mask, Value *pointer, Value *value,
                    tt::CacheModifier cache) {
  using enum tt::CacheModifier;
  AccessRegisters data(b, value);
  size_t count = data.registers.size();
  Values operands = data.registers;
  operands.append({mask, pointer});
  callAssembly(b, b.getVoidTy(),
               llvm::formatv("@${0} st.global{1}.{2} [${3}], {4};", count,
                             getCacheOperator(cache, {WB, CG, CS, WT}),
                             data.getTypeName(), count + 1, data.getList()),
               data.getConstraints("") + "b,l,", operands);
}

/// Whether each lane addresses whole aligned rows of `length` elements.
static bool addressesRows(const ttg::LinearLayout &requests, unsigned length) {
  uint32_t step = 1;
  for (Input input : ttg::kInputs) {
    for (uint32_t basis : requests.getBases(input)) {
      bool isInRow = step < length;
      if (isInRow ? input != Input::Register || basis != step
                  : basis % length != 0)
        return false;
      step *= isInRow ? 2 : 1;
    }
  }
  return true;
}

static intrinsic::ID getMatrixLoad(unsigned words, bool transposes) {
  static constexpr intrinsic::ID kByWords[][2] = {
      {intrinsic::nvvm_ldmatrix_sync_aligned_m8n8_x1_b16,
       intrinsic::nvvm_ldmatrix_sync_aligned_m8n8_x1_trans_b16},
      {intrinsic::nvvm_ldmatrix_sync_aligned_m8n8_x2_b16,
       intrinsic::nvvm_ldmatrix_sync_aligned_m8n8_x2_trans_b16},
      {intrinsic::nvvm_ldmatrix_sync_aligned_m8n8_x4_b16,
       intrinsic::nvvm_ldmatrix_sync_aligned_m8n8_x4_trans_b16}};
  return kByWords[llvm::Log2_32(words)][transposes ? 1 : 0];
}

std::optional<simt::CooperativeLoad>
Hooks::planCooperativeLoad(const ttg::LinearLayout &offsets,
                           unsigned bitWidth) {
  unsigned words =
      std::min(offsets.getNumRegisters() * bitWidth / simt::kWordBits, 4U);
  if (bitWidth > simt::kWordBits || words == 0)
    return std::nullopt;
  unsigned rowLength = simt::kMaxAccessBits / bitWidth;
  bool transposes = bitWidth == 16 && offsets.getBases(Input::Register)[0] != 1;
  ttg::LinearLayout requests =
      getMatrixLoadLayout(offsets, bitWidth, transposes);
  // A zero basis, which the layout drops, would leave a row short.
  if (requests.getNumRegisters() * words != offsets.getNumRegisters() * 4 ||
      !addressesRows(requests, rowLength))
    return std::nullopt;

  auto emit = [words, transposes](Builder &b, Value *address) -> Value * {
    Value *loaded = b.CreateIntrinsic(getMatrixLoad(words, transposes),
                                      {address->getType()}, {address});
    return b.buildVector(b.splitResults(loaded));
  };
  return simt::CooperativeLoad{requests, rowLength, emit};
}

bool Hooks::startCopy(Builder &b, Value *to, Value *from, unsigned bytes,
                      Value *mask) {
  // Only whole vectors can pass the first-level cache by.
  intrinsic::ID copy =
      bytes == 16  ? intrinsic::nvvm_cp_async_cg_shared_global_16_s
      : bytes == 8 ? intrinsic::nvvm_cp_async_ca_shared_global_8_s
                   : intrinsic::nvvm_cp_async_ca_shared_global_4_s;
  Value *read = b.CreateSelect(mask, b.getInt32(bytes), b.getInt32(0));
  b.CreateIntrinsic(copy, {to, from, read});
  return true;
}

void Hooks::commitCopies(Builder &b) {
  b.CreateIntrinsic(intrinsic::nvvm_cp_async_commit_group, {});
}

void Hooks::waitForCopies(Builder &b, unsigned pending) {
  b.CreateIntrinsic(intrinsic::nvvm_cp_async_wait_group, {b.getInt32(pending)});
}

llvm::StringRef Hooks::getScopeName(tt::MemSyncScope scope) {
  switch (scope) {
  case tt::MemSyncScope::CTA:
    return "block";
  case tt::MemSyncScope::GPU:
    return "device";
  case tt::MemSyncScope::SYSTEM:
    return "";
  }
  llvm_unreachable("unknown scope");
}

/// As in "add.noftz.bf16x2"; empty if the chip has no such instruction.
static std::string describeAtomic(const Chip &chip, AtomicRMWInst::BinOp kind,
                                  llvm::Type *type) {
  llvm::Type *element = type->getScalarType();
  std::string bits = std::to_string(element->getScalarSizeInBits());
  if (kind == AtomicRMWInst::FAdd && element->is16bitFPTy()) {
    if (element->isBFloatTy() && !chip.hasBf16Arithmetic)
      return "";
    return llvm::formatv("add.noftz.{0}{1}",
                         element->isHalfTy() ? "f16" : "bf16",
                         type->isVectorTy() ? "x2" : "");
  }
  if (element->getScalarSizeInBits() < simt::kWordBits)
    return "";
  static const std::map<AtomicRMWInst::BinOp, std::string> kPrefixes = {
      {AtomicRMWInst::Add, "add.u"},  {AtomicRMWInst::FAdd, "add.f"},
      {AtomicRMWInst::And, "and.b"},  {AtomicRMWInst::Or, "or.b"},
      {AtomicRMWInst::Xor, "xor.b"},  {AtomicRMWInst::Xchg, "exch.b"},
      {AtomicRMWInst::Min, "min.s"},  {AtomicRMWInst::Max, "max.s"},
      {AtomicRMWInst::UMin, "min.u"}, {AtomicRMWInst::UMax, "max.u"}};
  return kPrefixes.at(kind) + bits;
}

/// `atom.add.f32` flushes denormals, in memory and in its result. Neither can
/// change a sum whose operand is at least 2^-101 in size. A smaller operand
/// first tries to replace -0, which is all that adding zero can change. Then
/// it swaps until that succeeds, or until its sum would change nothing.
static constexpr const char *kFloatAddition = R"({{
  .reg .pred large, done;
  .reg .b32 size, guess, sum;
  abs.f32 size, $2;
  setp.geu.f32 large, size, 0f0D000000;
  setp.eq.or.f32 done, size, 0f00000000, large;
  mov.b32 guess, 0x80000000;
  @large {0}.add.f32 $0, [$1], $2;
  @!large {0}.cas.b32 $0, [$1], guess, $2;
  @done bra added;
retry:
  setp.eq.b32 done, $0, guess;
  mov.b32 guess, $0;
  add.rn.f32 sum, guess, $2;
  setp.eq.or.b32 done, sum, guess, done;
  @!done {0}.cas.b32 $0, [$1], guess, sum;
  @!done bra retry;
added:
})";

/// LLVM 22 prints no scope on a native atomic, so those are inline assembly.
/// Its compare-and-swap loops do have one.
Value *Hooks::emitAtomicUpdate(Builder &b, AtomicRMWInst::BinOp kind,
                               Value *pointer, Value *operand,
                               tt::MemSyncScope scope) {
  std::string operation = describeAtomic(chip, kind, operand->getType());
  if (operation.empty())
    return TargetHooks::emitAtomicUpdate(b, kind, pointer, operand, scope);
  llvm::Type *word = b.getIntNTy(b.getBitWidth(operand->getType()));
  std::string atom = llvm::formatv("atom.relaxed.{0}.global",
                                   tt::stringifyMemSyncScope(scope));
  std::string text =
      kind == AtomicRMWInst::FAdd && operand->getType()->isFloatTy()
          ? llvm::formatv(kFloatAddition, atom).str()
          : llvm::formatv("{0}.{1} $0, [$1], $2;", atom, operation).str();
  Value *old = callAssembly(
      b, word, text, llvm::formatv("=&{0},l,{0},", getRegisterClass(word)),
      {pointer, b.CreateBitCast(operand, word)});
  return b.CreateBitCast(old, operand->getType());
}

} // namespace tilewright::nvptx
