// `s_load` and `s_buffer_load`.
#include "backends/amdgpu/Emulator/Instructions/Addressing.h"
#include "backends/amdgpu/Emulator/Instructions/Families.h"
#include "backends/amdgpu/Emulator/Instructions/Transfer.h"

#include "llvm/Support/FormatVariadic.h"

namespace tilewright::amdgpu::emulator {

static Action decodeScalarLoad(Builder &builder, Transfer transfer,
                               bool isBuffer) {
  RegisterRange result = builder.writeScalar(0);
  RegisterRange base = builder.readScalarRegisters(1, isBuffer ? 4 : 2);
  Value offset = builder.readUniform(2);
  int64_t immediate = builder.integer("offset");
  return [=](Wave &wave) {
    uint64_t start = isBuffer ? BufferDescriptor::read(wave, base).base
                              : wave.readScalar(base);
    int64_t limit =
        isBuffer ? BufferDescriptor::read(wave, base).records : INT64_MAX / 2;
    int64_t distance = int64_t(offset.get(wave)) + immediate;
    uint64_t address =
        llvm::alignDown(start + distance, std::min(transfer.bytes, 4U));
    // LLVM widens an aligned scalar load to a power of two, since that cannot
    // cross into another page. So the end of such a load may overhang a buffer.
    bool mayOverhang = address % llvm::PowerOf2Ceil(transfer.bytes) == 0;

    unsigned size = std::clamp<int64_t>(limit - distance, 0, transfer.bytes);
    std::array<uint8_t, 64> data = {};
    unsigned inside = wave.readOverhanging(address, {data.data(), size});
    if (inside < size && (inside == 0 || !mayOverhang))
      return wave.fail(
          llvm::formatv("a load of {0} bytes {1}", size,
                        wave.device.memory.explain(address, size)));
    for (size_t word = 0; word < result.count; ++word)
      wave.scalars[result.first + word] = transfer.extend(&data[4 * word]);
    wave.spinDetector.noteRead(wave.instruction->address, address);
    wave.issue(Queue::Scalar);
  };
}

Action decodeScalarMemory(Builder &builder) {
  llvm::StringRef name = builder.mnemonic();
  bool isBuffer = name.consume_front("s_buffer_load_");
  if (!isBuffer && !name.consume_front("s_load_"))
    return nullptr;
  std::optional<Transfer> transfer = Transfer::parse(name, builder.hardware());
  if (!transfer)
    return nullptr;
  builder.ignoreCachePolicy();
  builder.instruction.kind = InstructionClass::ScalarLoad;
  builder.instruction.queue = Queue::Scalar;
  return decodeScalarLoad(builder, *transfer, isBuffer);
}

} // namespace tilewright::amdgpu::emulator
