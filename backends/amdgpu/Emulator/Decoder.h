// Decodes a kernel's instructions, each once, when a wave first reaches it.
// Code that never runs may thus hold anything.
#pragma once

#include "backends/amdgpu/Emulator/CodeObject.h"
#include "backends/amdgpu/Emulator/Instruction.h"

#include <memory>
#include <vector>

namespace tilewright::amdgpu::emulator {

class Disassembler;

class Decoder {
public:
  explicit Decoder(const Kernel &kernel);
  ~Decoder();

  /// The instruction at an offset into the image; null if there is no such
  /// offset. What cannot be decoded becomes an instruction that faults.
  Instruction *at(uint64_t address) {
    uint64_t word = address / 4;
    if (address % 4 != 0 || word >= byWord.size())
      return nullptr;
    if (!byWord[word]) {
      byWord[word] = std::make_unique<Instruction>();
      decode(*byWord[word], address);
    }
    return byWord[word].get();
  }

  /// The instructions decoded so far.
  std::vector<Instruction *> instructions() const;

private:
  void decode(Instruction &instruction, uint64_t address);

  const Kernel &kernel;
  std::unique_ptr<Disassembler> disassembler;
  std::vector<std::unique_ptr<Instruction>> byWord;
};

} // namespace tilewright::amdgpu::emulator
