// Decodes a lane-wise instruction into steps: finds its operation in the table,
// and works out which bits of which registers each operand means.
#include "backends/amdgpu/Emulator/Instructions/Families.h"
#include "backends/amdgpu/Emulator/Instructions/LaneStep.h"

#include "llvm/ADT/STLExtras.h"

namespace tilewright::amdgpu::emulator {
namespace {

using llvm::StringRef;

using LaneSteps = llvm::SmallVector<LaneStep, 1>;

Action runSteps(LaneSteps steps) {
  return [steps = std::move(steps)](Wave &wave) {
    std::array<LaneBatch, 2> batches;
    std::array<LaneMask, 2> lanes;
    for (auto [index, step] : llvm::enumerate(steps))
      lanes[index] = step.compute(wave, batches[index]);
    for (auto [index, step] : llvm::enumerate(steps))
      step.commit(wave, batches[index], lanes[index]);
  };
}

bool isFloatType(LaneType type) {
  return type == LaneType::F16 || type == LaneType::F32 ||
         type == LaneType::F64;
}

bool isBitSet(unsigned bits, unsigned index) {
  return ((bits >> index) & 1) != 0;
}

/// The bits of a constant, as an operand of `type` reads them.
uint64_t constantAs(const Operand &operand, LaneType type) {
  if (operand.kind == Operand::Kind::Literal && type == LaneType::F64)
    return operand.bits << 32;
  if (operand.kind == Operand::Kind::Literal && type == LaneType::I64)
    return llvm::SignExtend64<32>(operand.bits);
  if (operand.kind != Operand::Kind::Real)
    return operand.bits;
  if (type == LaneType::F16 || type == LaneType::PairOfF16)
    return encodeFloat(kF16, operand.real);
  if (type == LaneType::Bf16 || type == LaneType::PairOfBf16)
    return encodeFloat(kBf16, operand.real, Rounding::TowardZero);
  if (widthOf(type) == 64)
    return llvm::bit_cast<uint64_t>(operand.real);
  return llvm::bit_cast<uint32_t>(float(operand.real));
}

Field halfField(bool high) { return {.shift = high ? 16U : 0U, .width = 16}; }

/// `BYTE_2`, `WORD_1` or `DWORD`.
Field sdwaField(StringRef selector) {
  if (selector == "DWORD" || selector.empty())
    return {};
  unsigned width = selector.starts_with("BYTE") ? 8 : 16;
  return {.shift = width * (selector.back() - '0'), .width = width};
}

/// Decodes the operands of one step.
class StepDecoder {
public:
  /// `half` is 0 or 1 for the steps of a packed instruction.
  StepDecoder(Builder &builder, const LaneOperation &operation,
              std::optional<unsigned> half)
      : builder(builder), operation(operation), half(half),
        isMixed(builder.mnemonic().starts_with("v_fma_mix")),
        selectors(builder.list("op_sel")), select(builder.bitList("op_sel")),
        selectHigh(builder.bitList("op_sel_hi", isMixed ? 0 : ~0U)) {}

  LaneStep decode();

private:
  void decodeDestination();
  bool preservesOtherHalf() const;
  LaneSource decodeSource(LaneType type, unsigned index);
  LaneSource decodeOperand(LaneType type, unsigned index);
  void selectPart(LaneSource &source, const Operand &operand, unsigned index);
  void selectPackedPart(LaneSource &source, unsigned index);
  void decodeOutputModifiers();

  Builder &builder;
  const LaneOperation &operation;
  std::optional<unsigned> half;
  bool isMixed;
  llvm::SmallVector<unsigned, 8> selectors;
  unsigned select;
  unsigned selectHigh;
  unsigned nextOperand = 0;
  LaneStep step;
};

/// CDNA's oldest 16-bit instructions clear the upper half of their result.
bool StepDecoder::preservesOtherHalf() const {
  if (builder.hardware().has(Feature::True16) || half)
    return true;
  if (builder.mnemonic().contains("legacy"))
    return step.destination.field.shift != 0;
  bool hasLiteral = builder.mnemonic().starts_with("v_madak") ||
                    builder.mnemonic().starts_with("v_madmk");
  return !builder.hasEncodingSuffix() || operation.accumulates || hasLiteral;
}

void StepDecoder::decodeDestination() {
  LaneDestination &destination = step.destination;
  if (operation.result == LaneType::Bit) {
    // RDNA's `v_cmpx` and the scalar comparisons name no destination.
    if (step.isScalar)
      destination.registers = {kScc, 1};
    else if (!step.writesExec ||
             builder.hardware().has(Feature::CmpxDestination))
      destination.registers = builder.writeScalar(nextOperand++);
    return;
  }
  const Operand &operand = builder.operand(nextOperand++);
  if (step.isScalar) {
    destination.registers = builder.writeScalar(0);
    return;
  }

  unsigned width = widthOf(operation.result);
  bool spansTwo = width == 64 || (half && width == 32);
  destination.registers = builder.writeVector(0, spansTwo ? 2 : 1);
  if (half && width == 32)
    destination.registers = {destination.registers.first + *half, 1};
  if (width == 16) {
    bool selected = isMixed ? builder.mnemonic().contains("mixhi")
                            : !selectors.empty() && selectors.back() != 0;
    destination.field =
        halfField(half ? *half == 1 : selected || operand.highHalf);
    destination.preserves = preservesOtherHalf();
  }
  if (std::optional<StringRef> selector = builder.modifier("dst_sel")) {
    StringRef unused = builder.modifier("dst_unused").value_or("");
    destination.field = sdwaField(*selector);
    destination.field.signExtend = unused == "UNUSED_SEXT";
    destination.preserves = unused == "UNUSED_PRESERVE";
  }
  if (destination.field.width < 32 && destination.preserves && !half)
    builder.instruction.writtenBits =
        llvm::maskTrailingOnes<uint32_t>(destination.field.width)
        << destination.field.shift;
}

void StepDecoder::selectPackedPart(LaneSource &source, unsigned index) {
  bool second = half == 1U;
  bool high = isBitSet(second ? selectHigh : select, index);
  if (builder.mnemonic() == "v_pk_mov_b32")
    high = isBitSet(select, index);
  RegisterRange &registers = source.value.registers;
  if (widthOf(source.type) == 16)
    source.field = halfField(high);
  else if (registers.count == 2)
    registers = {registers.first + (high ? 1 : 0), 1};
  else if (high)
    source.value.constant >>= 32;

  unsigned negateLow = builder.bitList("neg_lo");
  unsigned negateHigh = builder.bitList("neg_hi");
  if (isBitSet(second ? negateHigh : negateLow, index))
    source.flipped = uint64_t(1) << (widthOf(source.type) - 1);
}

void StepDecoder::selectPart(LaneSource &source, const Operand &operand,
                             unsigned index) {
  unsigned width = widthOf(source.type);
  if (half) {
    selectPackedPart(source, index);
  } else if (auto selector =
                 builder.modifier("src" + std::to_string(index) + "_sel")) {
    source.field = sdwaField(*selector);
    source.field.signExtend = operand.signExtend;
  } else if (width == 8) {
    unsigned byte = builder.integer("byte_sel", select & 3);
    source.field = {.shift = 8 * byte, .width = 8};
  } else if (width == 16 || source.widensHalf) {
    source.field = halfField(isBitSet(select, index) || operand.highHalf);
  } else if (operand.highHalf) {
    source.field = halfField(true);
  } else if (builder.mnemonic().contains("_dot") &&
             !builder.mnemonic().contains("_iu")) {
    // VOP3P negates the elements of a dot's first two sources separately.
    bool isPair = index < 2;
    if (isBitSet(builder.bitList("neg_lo"), index))
      source.flipped |= isPair ? 0x8000 : 0x80000000;
    if (isBitSet(builder.bitList("neg_hi"), index))
      (isPair ? source.flipped : source.cleared) |= 0x80000000;
  }
}

LaneSource StepDecoder::decodeOperand(LaneType type, unsigned index) {
  bool isDestination =
      operation.accumulates && index + 1 == operation.sources.size();
  unsigned position = isDestination ? 0 : nextOperand++;
  const Operand &operand = builder.operand(position);

  LaneSource source{.type = type};
  source.widensHalf = isMixed && isBitSet(selectHigh, index);
  source.value = step.isScalar || type == LaneType::Bit
                     ? builder.readUniform(position)
                     : builder.read(position);
  source.value.constant =
      constantAs(operand, source.widensHalf ? LaneType::F16 : type);
  if (type == LaneType::Bit)
    return source;

  selectPart(source, operand, index);
  if (isDestination && !half)
    source.field = step.destination.field;
  uint64_t sign = uint64_t(1) << (widthOf(type) - 1);
  if (type == LaneType::PairOfF16 || type == LaneType::PairOfBf16)
    sign |= 0x8000;
  source.cleared |= operand.absolute ? sign : 0;
  source.flipped ^= operand.negate ? sign : 0;
  return source;
}

LaneSource StepDecoder::decodeSource(LaneType type, unsigned index) {
  LaneSource source{.type = type};
  bool hidesVcc =
      type == LaneType::Bit && builder.mnemonic().starts_with("v_dual_");
  if (type == LaneType::Vcc || hidesVcc)
    source.value.registers = builder.readImplicit(builder.maskRegisters(kVcc));
  else if (type == LaneType::Immediate && builder.mnemonic().contains("_iu"))
    source.value.constant = builder.bitList("neg_lo");
  else if (type == LaneType::Immediate)
    source.value.constant = builder.integer("bitop3", operation.immediate);
  else if (type != LaneType::Overflow && type != LaneType::LaneId)
    source = decodeOperand(type, index);
  return source;
}

void StepDecoder::decodeOutputModifiers() {
  if (!isFloatType(operation.result) && operation.result != LaneType::PairOfF16)
    return;
  step.clampsToUnit = builder.flag("clamp");
  step.outputScale =
      double(builder.integer("mul", 1)) / double(builder.integer("div", 1));
}

LaneStep StepDecoder::decode() {
  StringRef name = builder.mnemonic();
  step.operation = &operation;
  step.isScalar = name.starts_with("s_") || name.starts_with("v_s_");
  step.writesExec = name.starts_with("v_cmpx_");
  step.obeysDenormalMode = !name.contains("_class_");
  if (name.consume_front("v_movrel")) {
    StringRef sides = name.split('_').first;
    step.relativeOperands =
        (sides.contains('s') ? 1 : 0) | (sides.contains('d') ? 8 : 0);
  }

  decodeDestination();
  if (operation.hasCarry)
    step.carry = builder.writeScalar(nextOperand++);
  // Each half of `v_pk_mov_b32` has a source of its own.
  unsigned firstIndex =
      builder.mnemonic() == "v_pk_mov_b32" ? half.value_or(0) : 0;
  nextOperand += firstIndex;
  for (auto [index, type] : llvm::enumerate(operation.sources))
    step.sources.push_back(decodeSource(type, firstIndex + index));
  step.dpp = Dpp::decode(builder);
  decodeOutputModifiers();
  return std::move(step);
}

/// Finds the operation behind a mnemonic of any form.
const LaneOperation *findLaneOperation(Builder &builder) {
  StringRef name = builder.mnemonic();
  if (!name.consume_front("v_pk_") && !name.consume_front("v_dual_") &&
      !name.consume_front("v_s_") && !name.consume_front("v_") &&
      !name.consume_front("s_"))
    return nullptr;
  std::string key =
      name.consume_front("cmpx_") ? "cmp_" + name.str() : name.str();

  const LaneTable &table = LaneTable::get();
  if (builder.hardware().has(Feature::FnuzFp8) && table.find(key + " fnuz"))
    return table.find(key + " fnuz");
  if (builder.hardware().has(Feature::FlushedFactors) &&
      table.find(key + " flushing"))
    return table.find(key + " flushing");
  if (table.find(key + " clamp") && builder.flag("clamp"))
    return table.find(key + " clamp");
  return table.find(key);
}

/// `v_swap` is two moves at once.
Action decodeSwap(Builder &builder) {
  StringRef type = builder.mnemonic();
  if (!type.consume_front("v_swap_"))
    return nullptr;
  LaneSteps steps;
  for (unsigned to : {0, 1}) {
    auto fieldOf = [&](unsigned index) {
      return type == "b16" ? halfField(builder.operand(index).highHalf)
                           : Field{};
    };
    LaneStep &step = steps.emplace_back();
    step.operation = LaneTable::get().find("mov_b32");
    step.sources.push_back(
        {.value = builder.read(1 - to), .field = fieldOf(1 - to)});
    step.destination = {.registers = builder.writeVector(to, 1),
                        .field = fieldOf(to)};
  }
  return runSteps(std::move(steps));
}

void classifyLaneInstruction(Instruction &instruction) {
  constexpr unsigned kQuarterRate = 4;
  StringRef name = instruction.mnemonic;
  auto mentions = [&](std::initializer_list<StringRef> words) {
    return llvm::any_of(words,
                        [&](StringRef word) { return name.contains(word); });
  };
  instruction.kind = InstructionClass::VectorAlu;
  if (name.starts_with("s_")) {
    instruction.kind = InstructionClass::ScalarAlu;
  } else if (!name.contains("frexp") &&
             mentions({"_exp_", "_log_", "_rcp_", "_rsq_", "_sqrt_", "_sin_",
                       "_cos_"})) {
    instruction.kind = InstructionClass::Transcendental;
    instruction.cost = kQuarterRate;
  } else if (mentions({"mul_lo_u32", "64_u32", "64_i32"}) ||
             name == "v_mul_hi_u32" || name == "v_mul_hi_i32") {
    instruction.cost = name.contains("f64") ? 1 : kQuarterRate;
  }
}

} // namespace

Action decodeVectorAlu(Builder &builder) {
  classifyLaneInstruction(builder.instruction);
  if (Action swap = decodeSwap(builder))
    return swap;
  const LaneOperation *operation = findLaneOperation(builder);
  if (!operation)
    return nullptr;

  LaneSteps steps;
  auto addStep = [&](std::optional<unsigned> half) {
    steps.push_back(StepDecoder(builder, *operation, half).decode());
  };
  bool isPacked = builder.mnemonic().starts_with("v_pk_");
  addStep(isPacked ? std::optional(0U) : std::nullopt);
  if (isPacked) {
    addStep(1);
  } else if (builder.mnemonic().starts_with("v_dual_")) {
    builder.advanceToSecondHalf();
    operation = findLaneOperation(builder);
    if (operation)
      addStep(std::nullopt);
    else
      builder.reject("it does not know the opcode");
  }
  if (!steps.front().isScalar)
    builder.instruction.operations = steps.size() * builder.waveSize();
  return runSteps(std::move(steps));
}

} // namespace tilewright::amdgpu::emulator
