#include "backends/amdgpu/Emulator/LineTable.h"

#include "llvm/DebugInfo/DWARF/DWARFContext.h"
#include "llvm/DebugInfo/DWARF/DWARFDebugLine.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/MemoryBuffer.h"

namespace tilewright::amdgpu::emulator {

using llvm::DWARFDebugLine;

static std::optional<SourcePosition>
searchLineTable(const DWARFDebugLine::LineTable &table,
                llvm::StringRef directory, uint64_t address) {
  uint32_t index = table.lookupAddress(
      {address, llvm::object::SectionedAddress::UndefSection});
  if (index == table.UnknownRowIndex)
    return std::nullopt;
  while (index > 0 && table.Rows[index].Line == 0)
    --index;
  const DWARFDebugLine::Row &row = table.Rows[index];
  SourcePosition found{.file = "", .line = row.Line, .column = row.Column};
  if (row.Line == 0 ||
      !table.getFileNameByIndex(
          row.File, directory,
          llvm::DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath,
          found.file))
    return std::nullopt;
  return found;
}

/// As they are: decompressing would trust a size that may be damaged.
static llvm::StringMap<std::unique_ptr<llvm::MemoryBuffer>>
collectDebugSections(const llvm::object::ObjectFile &object) {
  llvm::StringMap<std::unique_ptr<llvm::MemoryBuffer>> sections;
  for (const llvm::object::SectionRef &section : object.sections()) {
    auto name = llvm::expectedToOptional(section.getName());
    auto content = llvm::expectedToOptional(section.getContents());
    if (name && content && name->consume_front("."))
      sections[*name] = llvm::MemoryBuffer::getMemBuffer(
          *content, *name, /*RequiresNullTerminator=*/false);
  }
  return sections;
}

std::optional<SourcePosition> findSourceLine(llvm::StringRef codeObject,
                                             uint64_t address) {
  auto aligned = llvm::MemoryBuffer::getMemBufferCopy(codeObject);
  auto object = llvm::expectedToOptional(
      llvm::object::ObjectFile::createELFObjectFile(*aligned));
  if (!object)
    return std::nullopt;

  // Damaged debug information only costs the message its location.
  auto sections = collectDebugSections(**object);
  auto dwarf = llvm::DWARFContext::create(
      sections, sizeof(uint64_t),
      /*isLittleEndian=*/true, llvm::consumeError, llvm::consumeError);
  for (const auto &unit : dwarf->compile_units()) {
    const DWARFDebugLine::LineTable *table =
        dwarf->getLineTableForUnit(unit.get());
    if (!table)
      continue;
    if (auto found =
            searchLineTable(*table, unit->getCompilationDir(), address))
      return found;
  }
  return std::nullopt;
}

} // namespace tilewright::amdgpu::emulator
