#include "backends/common/cpu/Execution/ObjectFigures.h"

#include "backends/common/cpu/Execution/CpuDevice.h"
#include "core/support/Error.h"
#include "runtime/KernelAbi.h"

#include "llvm/Object/ObjectFile.h"

#include <cstring>

using namespace llvm;

namespace tilewright {

static Expected<TwKernel> readKernelRecord(const object::ObjectFile &file,
                                           StringRef kernel) {
  for (const object::SymbolRef &symbol : file.symbols()) {
    if (expectedToOptional(symbol.getName()) != getKernelSymbol(kernel))
      continue;
    auto section = expectedToOptional(symbol.getSection());
    std::optional<uint64_t> offset = expectedToOptional(symbol.getValue());
    if (!section || *section == file.section_end() || !offset)
      break;
    StringRef bytes = expectedToOptional((*section)->getContents())
                          .value_or("")
                          .substr(*offset);
    TwKernel record;
    if (bytes.size() < sizeof record)
      break;
    std::memcpy(&record, bytes.data(), sizeof record);
    return record;
  }
  return makeError("the object has no kernel '{0}'", kernel);
}

Expected<std::vector<Figure>> describeNativeObject(StringRef object,
                                                   StringRef kernel) {
  Expected<std::unique_ptr<object::ObjectFile>> file =
      object::ObjectFile::createObjectFile(MemoryBufferRef(object, kernel));
  if (!file)
    return file.takeError();
  Expected<TwKernel> record = readKernelRecord(**file, kernel);
  if (!record)
    return record.takeError();

  uint64_t codeBytes = 0;
  for (const object::SectionRef &section : (*file)->sections())
    codeBytes += section.isText() ? section.getSize() : 0;
  return std::vector<Figure>{
      {"code size, bytes", static_cast<double>(codeBytes)},
      {"scratch, bytes", static_cast<double>(record->scratchBytes)}};
}

StringRef readTunedProcessor(StringRef object) {
  auto file = expectedToOptional(
      object::ObjectFile::createObjectFile(MemoryBufferRef(object, "")));
  if (!file)
    return "";
  for (const object::SectionRef &section : (*file)->sections()) {
    if (expectedToOptional(section.getName()) != ".comment")
      continue;
    StringRef comments = expectedToOptional(section.getContents()).value_or("");
    return comments.split(kTuningComment).second.split('\0').first;
  }
  return "";
}

} // namespace tilewright
