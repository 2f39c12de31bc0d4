#include "backends/amdgpu/Emulator/Wave.h"

#include "llvm/Support/MathExtras.h"

namespace tilewright::amdgpu::emulator {

/// Hardware does not clear registers or scratch between waves.
static constexpr uint32_t kLeftoverWord = 0xdeadbeef;
static constexpr uint8_t kLeftoverByte = 0xdb;

static unsigned scratchBytesPerLane(const Kernel &kernel) {
  constexpr unsigned kDynamicStackBytes = 16 << 10;
  unsigned bytes = kernel.descriptor.private_segment_fixed_size;
  if (kernel.descriptor.kernel_code_properties &
      llvm::amdhsa::KERNEL_CODE_PROPERTY_USES_DYNAMIC_STACK)
    bytes += kDynamicStackBytes;
  return llvm::alignTo(bytes, 4);
}

Wave::Wave(Device &device, Lds &lds, uint64_t program, unsigned index)
    : device(device), lds(lds), program(program), index(index),
      laneCount(device.kernel.waveSize()), pc(device.kernel.entry),
      scratchPerLane(scratchBytesPerLane(device.kernel)),
      scoreboard(kFirstVector + device.kernel.vectorRegisters()) {
  std::fill_n(scalars.begin(), kScc, kLeftoverWord);
  PerLane<uint32_t> leftovers;
  leftovers.fill(kLeftoverWord);
  vectors.assign(device.kernel.vectorRegisters(), leftovers);
  scratch.assign(size_t(scratchPerLane) * laneCount, kLeftoverByte);
}

Ticket Wave::issue(Queue queue) {
  if (trace)
    trace->back().queue = queue;
  return scoreboard.issue(*instruction, queue, exec());
}

bool Wave::suspect(HazardKind kind, const Instruction *other, uint64_t place) {
  return hazards().note({kind, instruction, other, place, program, index});
}

unsigned Wave::readOverhanging(uint64_t address,
                               llvm::MutableArrayRef<uint8_t> data) {
  unsigned inside = 0;
  for (; inside < data.size(); ++inside) {
    const uint8_t *byte =
        device.memory.find(address + inside, 1, /*forWriting=*/false);
    if (!byte)
      break;
    data[inside] = *byte;
  }
  if (inside != 0 && inside != data.size()) {
    bool replaces = suspect(HazardKind::Overhang, nullptr, address + inside);
    llvm::fill(data.drop_front(inside), replaces ? hazards().replace(0) : 0);
  }
  return inside;
}

void Wave::fail(std::string message) {
  if (state == State::Faulted)
    return;
  state = State::Faulted;
  fault = std::move(message);
}

} // namespace tilewright::amdgpu::emulator
