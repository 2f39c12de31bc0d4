// Scalar integer arithmetic, as a table of functions named after mnemonics.
#include "backends/amdgpu/Emulator/Instructions/Bits.h"
#include "backends/amdgpu/Emulator/Instructions/Families.h"

#include "llvm/ADT/StringMap.h"

#include <functional>

namespace tilewright::amdgpu::emulator {
namespace {

using llvm::StringRef;

/// Where the operands of a function come from, and where its result goes.
enum class ScalarForm : uint8_t {
  /// d = f(a, b)
  Plain,
  /// d = f(a, b); scc = d != 0
  SetsScc,
  /// d = f(d, a)
  InPlace,
  /// scc = f(a, b)
  Compare,
  /// d = exec; exec = f(a, exec); scc = exec != 0
  SaveExec,
  /// d = exec = f(a, exec); scc = exec != 0
  WriteExec,
};

struct ScalarOperation {
  uint64_t (*compute)(uint64_t a, uint64_t b, bool &scc);
  ScalarForm form;
  unsigned arity;
};

class ScalarTable {
public:
  ScalarTable();

  const ScalarOperation *find(StringRef name) const {
    auto entry = operations.find(name);
    return entry == operations.end() ? nullptr : &entry->second;
  }

private:
  using Names = std::initializer_list<StringRef>;

  /// `Function` takes one or two values of type `T`, and perhaps then SCC.
  /// `names` lists what the generations call it, with `#` for the width.
  template <typename T, typename Function>
  void add(Names names, ScalarForm form, Function /*function*/) {
    auto compute = [](uint64_t a, uint64_t b, bool &scc) -> uint64_t {
      if constexpr (std::is_invocable_v<Function, T>)
        return Function{}(T(a));
      else if constexpr (std::is_invocable_v<Function, T, T>)
        return Function{}(T(a), T(b));
      else
        return Function{}(T(a), T(b), scc);
    };
    for (StringRef name : names) {
      auto [before, after] = name.split('#');
      std::string width = name.contains('#') ? std::to_string(kBitsOf<T>) : "";
      operations[("s_" + before + width + after).str()] = {
          compute, form, std::is_invocable_v<Function, T> ? 1U : 2U};
    }
  }

  template <typename T, typename Function>
  void addLogic(Names names, Function function);
  template <typename T>
  void addBitwise();
  template <typename T>
  void addComparisons(StringRef type);
  template <typename T, typename Function>
  void addExact(Names names, Function function,
                ScalarForm form = ScalarForm::Plain);
  template <unsigned Shift>
  void addShiftedSum();
  void addCarryArithmetic();
  void addArithmetic();

  llvm::StringMap<ScalarOperation> operations;
};

template <typename T, typename Function>
void ScalarTable::addLogic(Names names, Function function) {
  for (StringRef name : names) {
    add<T>({name.str() + "_b#"}, ScalarForm::SetsScc, function);
    add<T>({name.str() + "_saveexec_b#"}, ScalarForm::SaveExec, function);
    add<T>({name.str() + "_wrexec_b#"}, ScalarForm::WriteExec, function);
  }
}

template <typename T>
void ScalarTable::addBitwise() {
  using enum ScalarForm;
  using Signed = std::make_signed_t<T>;
  addLogic<T>({"and"}, std::bit_and<T>());
  addLogic<T>({"or"}, std::bit_or<T>());
  addLogic<T>({"xor"}, std::bit_xor<T>());
  addLogic<T>({"nand"}, [](T a, T b) { return ~(a & b); });
  addLogic<T>({"nor"}, [](T a, T b) { return ~(a | b); });
  addLogic<T>({"xnor"}, [](T a, T b) { return ~(a ^ b); });
  addLogic<T>({"andn1", "and_not0"}, [](T a, T b) { return ~a & b; });
  addLogic<T>({"andn2", "and_not1"}, [](T a, T b) { return a & ~b; });
  addLogic<T>({"orn1", "or_not0"}, [](T a, T b) { return ~a | b; });
  addLogic<T>({"orn2", "or_not1"}, [](T a, T b) { return a | ~b; });
  add<T>({"not_b#"}, SetsScc, std::bit_not<T>());

  add<T>({"mov_b#", "movk_i#"}, Plain, [](T a) { return a; });
  add<T>({"cselect_b#"}, Plain, [](T a, T b, bool scc) { return scc ? a : b; });
  add<T>({"cmov_b#", "cmovk_i#"}, InPlace,
         [](T d, T a, bool scc) { return scc ? a : d; });

  add<T>({"lshl_b#"}, SetsScc, [](T a, T b) { return shiftLeft(a, b); });
  add<T>({"lshr_b#"}, SetsScc, [](T a, T b) { return shiftRight(a, b); });
  add<T>({"ashr_i#"}, SetsScc, [](Signed a, T b) { return shiftRight(a, b); });
  add<T>({"bfm_b#"}, Plain, [](T a, T b) { return fieldMask<T>(a, b); });
  add<T>({"bfe_u#"}, SetsScc,
         [](T a, T b) { return extractField(a, b, (b >> 16) & 0x7f); });
  add<T>({"bfe_i#"}, SetsScc,
         [](Signed a, T b) { return extractField(a, b, (b >> 16) & 0x7f); });

  add<T>({"brev_b#"}, Plain, [](T a) { return llvm::reverseBits(a); });
  add<T>({"bcnt0_i32_b#"}, SetsScc, [](T a) { return llvm::popcount(~a); });
  add<T>({"bcnt1_i32_b#"}, SetsScc, [](T a) { return llvm::popcount(a); });
  add<T>({"ff0_i32_b#"}, Plain, [](T a) { return findLowestOne(~a); });
  add<T>({"ff1_i32_b#", "ctz_i32_b#"}, Plain,
         [](T a) { return findLowestOne(a); });
  add<T>({"flbit_i32_b#", "clz_i32_u#"}, Plain,
         [](T a) { return findHighestOne(a); });
  add<T>({"bitset0_b#"}, InPlace,
         [](T d, T bit) { return d & ~shiftLeft<T>(1, bit); });
  add<T>({"bitset1_b#"}, InPlace,
         [](T d, T bit) { return d | shiftLeft<T>(1, bit); });
  add<T>({"bitcmp0_b#"}, Compare,
         [](T a, T bit) { return ~shiftRight(a, bit) & 1; });
  add<T>({"bitcmp1_b#"}, Compare,
         [](T a, T bit) { return shiftRight(a, bit) & 1; });
}

template <typename T>
void ScalarTable::addComparisons(StringRef type) {
  auto addOne = [&](StringRef relation, auto function) {
    std::string suffix = (relation + "_" + type).str();
    add<T>({"cmp_" + suffix, "cmpk_" + suffix}, ScalarForm::Compare, function);
  };
  addOne("eq", std::equal_to<T>());
  addOne("lg", std::not_equal_to<T>());
  addOne("lt", std::less<T>());
  addOne("le", std::less_equal<T>());
  addOne("gt", std::greater<T>());
  addOne("ge", std::greater_equal<T>());
}

/// `Function` takes two values and SCC. Its exact result sets SCC if it does
/// not fit `T`.
template <typename T, typename Function>
void ScalarTable::addExact(Names names, Function /*function*/,
                           ScalarForm form) {
  add<T>(names, form, [](int64_t a, int64_t b, bool &scc) {
    int64_t exact = Function{}(a, b, scc);
    scc = exact != T(exact);
    return uint32_t(exact);
  });
}

template <unsigned Shift>
void ScalarTable::addShiftedSum() {
  addExact<uint32_t>(
      {"lshl" + std::to_string(Shift) + "_add_u32"},
      [](int64_t a, int64_t b, int) { return (a << Shift) + b; });
}

void ScalarTable::addCarryArithmetic() {
  auto sum = [](int64_t a, int64_t b, int) { return a + b; };
  auto difference = [](int64_t a, int64_t b, int) { return a - b; };
  addExact<uint32_t>({"add_u32", "add_co_u32"}, sum);
  addExact<uint32_t>({"sub_u32", "sub_co_u32"}, difference);
  addExact<int32_t>({"add_i32", "add_co_i32"}, sum);
  addExact<int32_t>({"sub_i32", "sub_co_i32"}, difference);
  addExact<int32_t>({"addk_i32", "addk_co_i32"}, sum, ScalarForm::InPlace);
  addExact<uint32_t>({"addc_u32", "add_co_ci_u32"},
                     [](int64_t a, int64_t b, int scc) { return a + b + scc; });
  addExact<uint32_t>({"subb_u32", "sub_co_ci_u32"},
                     [](int64_t a, int64_t b, int scc) { return a - b - scc; });
  addShiftedSum<1>();
  addShiftedSum<2>();
  addShiftedSum<3>();
  addShiftedSum<4>();
}

void ScalarTable::addArithmetic() {
  using enum ScalarForm;
  add<uint64_t>({"add_nc_u64"}, Plain, std::plus<uint64_t>());
  add<uint64_t>({"sub_nc_u64"}, Plain, std::minus<uint64_t>());
  add<uint64_t>({"mul_u64", "mul_i32"}, Plain, std::multiplies<uint64_t>());
  add<uint32_t>({"mulk_i32"}, InPlace, std::multiplies<uint32_t>());
  add<uint32_t>({"mul_hi_u32"}, Plain,
                [](uint64_t a, uint64_t b) { return (a * b) >> 32; });
  add<int32_t>({"mul_hi_i32"}, Plain,
               [](int64_t a, int64_t b) { return (a * b) >> 32; });

  auto least = [](int64_t a, int64_t b, bool &scc) {
    scc = a < b;
    return std::min(a, b);
  };
  auto greatest = [](int64_t a, int64_t b, bool &scc) {
    scc = a > b;
    return std::max(a, b);
  };
  add<int32_t>({"min_i32"}, Plain, least);
  add<uint32_t>({"min_u32"}, Plain, least);
  add<int32_t>({"max_i32"}, Plain, greatest);
  add<uint32_t>({"max_u32"}, Plain, greatest);
  add<int32_t>({"abs_i32"}, SetsScc, [](int64_t a) { return std::abs(a); });
  add<uint32_t>({"absdiff_i32"}, SetsScc, [](uint32_t a, uint32_t b) {
    return std::abs(int64_t(int32_t(a - b)));
  });

  add<int8_t>({"sext_i32_i8"}, Plain, [](int8_t a) { return a; });
  add<int16_t>({"sext_i32_i16"}, Plain, [](int16_t a) { return a; });
  add<int32_t>({"flbit_i32", "cls_i32"}, Plain,
               [](int32_t a) { return findFirstUnlikeSign(a); });
  add<int64_t>({"flbit_i32_i64", "cls_i32_i64"}, Plain,
               [](int64_t a) { return findFirstUnlikeSign(a); });
  add<uint32_t>({"pack_ll_b32_b16"}, Plain,
                [](uint32_t a, uint32_t b) { return packHalves(a, b); });
  add<uint32_t>({"pack_lh_b32_b16"}, Plain,
                [](uint32_t a, uint32_t b) { return packHalves(a, b >> 16); });
  add<uint32_t>({"pack_hl_b32_b16"}, Plain,
                [](uint32_t a, uint32_t b) { return packHalves(a >> 16, b); });
  add<uint32_t>({"pack_hh_b32_b16"}, Plain, [](uint32_t a, uint32_t b) {
    return packHalves(a >> 16, b >> 16);
  });
}

ScalarTable::ScalarTable() {
  addBitwise<uint32_t>();
  addBitwise<uint64_t>();
  addComparisons<int32_t>("i32");
  addComparisons<uint32_t>("u32");
  addComparisons<uint64_t>("u64");
  addCarryArithmetic();
  addArithmetic();
}

/// Reads the first `count` sources from the text.
std::array<Value, 2> readScalarSources(Builder &builder, ScalarForm form,
                                       unsigned count) {
  StringRef name = builder.mnemonic();
  unsigned first =
      form == ScalarForm::Compare || form == ScalarForm::InPlace ? 0 : 1;
  std::array<Value, 2> sources;
  for (unsigned i = 0; i < count; ++i) {
    sources[i] = builder.readUniform(first + i, name.ends_with("64"));
    if (name.ends_with("_i64") &&
        builder.operand(first + i).kind == Operand::Kind::Literal)
      sources[i].constant = llvm::SignExtend64<32>(sources[i].constant);
  }

  // SOPK instructions end their first word in k, and in a 16-bit immediate.
  StringRef verb = name.drop_front(2).split('_').first;
  if (verb.ends_with("k") && verb != "pack" && name.ends_with("_i32"))
    sources[count - 1].constant = llvm::SignExtend64<16>(builder.immediate16());
  return sources;
}

Action decodeScalarOperation(Builder &builder, ScalarOperation operation) {
  using enum ScalarForm;
  ScalarForm form = operation.form;
  RegisterRange result;
  if (form != Compare)
    result = builder.writeScalar(0);
  bool writesExec = form == SaveExec || form == WriteExec;
  std::array sources =
      readScalarSources(builder, form, writesExec ? 1 : operation.arity);
  RegisterRange exec;
  if (writesExec) {
    exec = builder.writeImplicit(
        {kExec, builder.mnemonic().ends_with("64") ? 2U : 1U});
    sources[1].registers = exec;
  }

  return [=](Wave &wave) {
    bool scc = wave.scalars[kScc] != 0;
    uint64_t second = sources[1].get(wave);
    uint64_t value = operation.compute(sources[0].get(wave), second, scc);
    if (form != Plain && form != InPlace)
      scc = value != 0;
    wave.writeScalar(exec, value);
    wave.writeScalar(result, form == SaveExec ? second : value);
    wave.scalars[kScc] = scc ? 1 : 0;
  };
}

/// `s_movrels` and `s_movreld`: M0 offsets the source or the destination.
Action decodeRelativeMove(Builder &builder) {
  bool ofSource = builder.mnemonic().starts_with("s_movrels_b");
  if (!ofSource && !builder.mnemonic().starts_with("s_movreld_b"))
    return nullptr;
  RegisterRange result = builder.writeScalar(0);
  Value source = builder.readUniform(1);
  return [=](Wave &wave) {
    RegisterRange to = result;
    Value from = source;
    RegisterRange &indexed = ofSource ? from.registers : to;
    if (uint64_t(wave.scalars[kM0]) + indexed.end() > kVcc)
      return;
    indexed.first += wave.scalars[kM0];
    wave.writeScalar(to, from.get(wave));
  };
}

} // namespace

Action decodeScalarAlu(Builder &builder) {
  static const ScalarTable table;
  // A later family sets its own class.
  builder.instruction.kind = InstructionClass::ScalarAlu;
  if (const ScalarOperation *operation = table.find(builder.mnemonic()))
    return decodeScalarOperation(builder, *operation);
  return decodeRelativeMove(builder);
}

} // namespace tilewright::amdgpu::emulator
