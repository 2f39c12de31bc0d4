#include "backends/riscv/Requirements.h"

#include "backends/riscv/Disassembler.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ObjectFile.h"

using namespace llvm;

namespace tilewright::riscv {
namespace {

/// With the matrix instructions, which the runner emulates.
constexpr StringLiteral kOldQemuFeatures =
    "+m,+a,+f,+d,+c,+v,+zba,+zbb,+zbc,+zbs,+zfh,+zvfh,+xsmtvdot";

std::string findNewerInstruction(ArrayRef<uint8_t> code,
                                 const Disassembler &own,
                                 const Disassembler &oldQemu) {
  for (size_t at = 0; at < code.size(); at += (code[at] & 3) == 3 ? 4 : 2) {
    std::optional<MCInst> instruction = own.read(code.slice(at));
    if (!instruction)
      continue;
    std::string name = own.getMnemonic(*instruction);
    // QEMU 7.2 has the truncating conversions, but crashes on them.
    if (!oldQemu.read(code.slice(at)) || StringRef(name).contains("cvt.rtz"))
      return name;
  }
  return "";
}

} // namespace

unsigned getLeastVlen(const MCSubtargetInfo &subtarget) {
  unsigned vlen = 128;
  while (vlen < 65536 &&
         subtarget.checkFeatures("+zvl" + std::to_string(2 * vlen) + "b"))
    vlen *= 2;
  return vlen;
}

Expected<Requirements> findRequirements(StringRef object) {
  auto file =
      object::ObjectFile::createObjectFile(MemoryBufferRef(object, "kernel"));
  if (!file)
    return file.takeError();
  Expected<SubtargetFeatures> features = (*file)->getFeatures();
  if (!features)
    return features.takeError();

  Disassembler own(features->getString());
  Disassembler oldQemu(kOldQemuFeatures);
  Requirements needs{.leastVlen = getLeastVlen(*own.subtarget)};
  for (const object::SectionRef &section : (*file)->sections()) {
    if (!section.isText() || !needs.newerInstruction.empty())
      continue;
    Expected<StringRef> code = section.getContents();
    if (!code)
      return code.takeError();
    needs.newerInstruction =
        findNewerInstruction(arrayRefFromStringRef(*code), own, oldQemu);
  }
  return needs;
}

} // namespace tilewright::riscv
