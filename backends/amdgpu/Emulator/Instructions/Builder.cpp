#include "backends/amdgpu/Emulator/Instructions/Builder.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace tilewright::amdgpu::emulator {

using llvm::StringRef;

Builder::Builder(const Kernel &kernel, Instruction &instruction,
                 uint32_t firstWord)
    : instruction(instruction), kernel(kernel), firstWord(firstWord) {
  auto [first, second] = StringRef(instruction.text).split(" :: ");
  statement = parseStatement(first);
  secondHalf = second;
  instruction.mnemonic = statement.mnemonic;
}

void Builder::advanceToSecondHalf() {
  checkModifiers();
  statement = parseStatement(secondHalf);
  askedFor = 0;
}

const Operand &Builder::operand(unsigned index) {
  static const Operand missing;
  if (index < operandCount())
    return statement.operands[index];
  reject("an operand is missing or invalid");
  return missing;
}

RegisterRange Builder::resolve(const Operand &operand) {
  if (!operand.isRegister())
    return {};
  if (operand.kind == Operand::Kind::Scalar) {
    if (operand.index + operand.count > kScc + 1)
      reject("a scalar register does not exist");
    return {operand.index, operand.count};
  }
  bool isAccumulator = operand.kind == Operand::Kind::Accumulator;
  unsigned first =
      operand.index + (isAccumulator ? kernel.firstAccumulator() : 0);
  unsigned available = kernel.vectorRegisters();
  if (!isAccumulator)
    available = std::min(available, kernel.firstAccumulator());
  if (first + operand.count > available)
    reject(
        "it uses more vector registers than the kernel descriptor allocates");
  return {kFirstVector + first, operand.count};
}

RegisterRange Builder::resolveVector(unsigned index, unsigned count) {
  const Operand &vector = operand(index);
  if (!vector.isVector() || (count != 0 && vector.count != count))
    reject("an operand is not the expected vector register");
  return resolve(vector);
}

RegisterRange Builder::readImplicit(RegisterRange range) {
  if (range.count != 0)
    instruction.reads.push_back(range);
  return range;
}

RegisterRange Builder::writeImplicit(RegisterRange range) {
  if (range.count != 0)
    instruction.writes.push_back(range);
  return range;
}

RegisterRange Builder::readVector(unsigned index, unsigned count) {
  return readImplicit(resolveVector(index, count));
}

RegisterRange Builder::writeVector(unsigned index, unsigned count) {
  return writeImplicit(resolveVector(index, count));
}

RegisterRange Builder::readScalarRegisters(unsigned index, unsigned count) {
  const Operand &scalar = operand(index);
  if (scalar.kind != Operand::Kind::Scalar || scalar.count != count)
    reject("an operand is not the expected scalar register");
  return readImplicit(resolve(scalar));
}

RegisterRange Builder::writeScalar(unsigned index) {
  const Operand &scalar = operand(index);
  if (scalar.kind != Operand::Kind::Scalar &&
      scalar.kind != Operand::Kind::None)
    reject("the destination is not a scalar register");
  return writeImplicit(resolve(scalar));
}

Value Builder::read(unsigned index, bool wide) {
  const Operand &source = operand(index);
  Value value{.registers = readImplicit(resolve(source)),
              .constant = source.bits};
  if (source.kind == Operand::Kind::Real)
    value.constant = wide ? llvm::bit_cast<uint64_t>(source.real)
                          : llvm::bit_cast<uint32_t>(float(source.real));
  return value;
}

Value Builder::readUniform(unsigned index, bool wide) {
  if (operand(index).isVector())
    reject("an operand is a vector register, but must be scalar");
  return read(index, wide);
}

std::optional<StringRef> Builder::modifier(StringRef name) {
  for (auto [index, candidate] : llvm::enumerate(statement.modifiers)) {
    if (candidate.name == name) {
      askedFor |= 1U << index;
      return candidate.value;
    }
  }
  return std::nullopt;
}

int64_t Builder::integer(StringRef name, int64_t fallback) {
  std::optional<StringRef> text = modifier(name);
  if (text && text->getAsInteger(0, fallback))
    reject("the modifier '" + name + "' is not a number");
  return fallback;
}

llvm::SmallVector<unsigned, 8> Builder::list(StringRef name) {
  llvm::SmallVector<unsigned, 8> elements;
  if (std::optional<StringRef> text = modifier(name))
    for (StringRef element : llvm::split(text->trim("[]"), ','))
      if (element.getAsInteger(0, elements.emplace_back()))
        reject("the modifier '" + name + "' is not a list of numbers");
  return elements;
}

unsigned Builder::bitList(StringRef name, unsigned fallback) {
  llvm::SmallVector<unsigned, 8> elements = list(name);
  unsigned bits = elements.empty() ? fallback : 0;
  for (auto [index, element] : llvm::enumerate(elements))
    bits |= element << index;
  return bits;
}

void Builder::ignoreCachePolicy() {
  for (StringRef name :
       {"glc", "slc", "dlc", "scc", "sc0", "sc1", "nt", "nv", "th", "scope"})
    modifier(name);
}

void Builder::reject(const llvm::Twine &reason) {
  if (problem.empty())
    problem =
        ("the emulator cannot run this " + mnemonic() + ": " + reason).str();
}

void Builder::checkModifiers() {
  for (auto [index, candidate] : llvm::enumerate(statement.modifiers))
    if (((askedFor >> index) & 1) == 0)
      reject("it does not know '" + candidate.name + "'");
}

std::string Builder::finish() {
  checkModifiers();
  return problem;
}

} // namespace tilewright::amdgpu::emulator
