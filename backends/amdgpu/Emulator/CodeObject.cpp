#include "backends/amdgpu/Emulator/CodeObject.h"

#include "backends/amdgpu/Emulator/GlobalMemory.h"
#include "core/support/Error.h"

#include "llvm/BinaryFormat/MsgPackReader.h"
#include "llvm/Object/ELF.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/JSON.h"

#include <cstring>

namespace tilewright::amdgpu::emulator {
namespace {

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
using ElfFile = llvm::object::ELF64LEFile;
using ElfSection = ElfFile::Elf_Shdr;
using ElfSymbol = ElfFile::Elf_Sym;
namespace amdhsa = llvm::amdhsa;
namespace json = llvm::json;
namespace msgpack = llvm::msgpack;

constexpr uint64_t kLargestImage = 256 << 20;
constexpr uint64_t kLargestArgumentSegment = 1 << 20;
constexpr uint64_t kLargestWorkgroupScratch = 256 << 20;
constexpr uint64_t kLargestWorkgroup = 1024;
constexpr unsigned kDeepestMetadata = 16;
/// Firmware that preloads arguments skips the code that would load them.
constexpr uint64_t kPreloadPrologueBytes = 256;

Error malformed(const llvm::Twine &reason) {
  return llvm::createStringError("bad code object: " + reason);
}

Error malformed(Error cause) { return malformed(toString(std::move(cause))); }

bool fits(uint64_t offset, uint64_t size, uint64_t total) {
  return offset <= total && size <= total - offset;
}

/// Reads MessagePack as JSON. `msgpack::Document` would do, but it aborts on
/// some malformed input.
Expected<json::Value> readMessage(msgpack::Reader &reader, unsigned depth = 0) {
  msgpack::Object object;
  Expected<bool> present = reader.read(object);
  if (!present)
    return malformed(present.takeError());
  if (!*present || depth > kDeepestMetadata)
    return malformed("the metadata is cut short or too deeply nested");

  switch (object.Kind) {
  case msgpack::Type::UInt:
    return object.UInt;
  case msgpack::Type::String:
    return json::isUTF8(object.Raw) ? object.Raw.str()
                                    : json::fixUTF8(object.Raw);
  case msgpack::Type::Array:
  case msgpack::Type::Map:
    break;
  default:
    return nullptr;
  }

  bool isMap = object.Kind == msgpack::Type::Map;
  json::Array items;
  for (uint64_t i = 0; i < object.Length * (isMap ? 2 : 1); ++i) {
    Expected<json::Value> item = readMessage(reader, depth + 1);
    if (!item)
      return item.takeError();
    items.push_back(std::move(*item));
  }
  if (!isMap)
    return json::Value(std::move(items));
  json::Object map;
  for (size_t i = 0; i < items.size(); i += 2)
    map[items[i].getAsString().value_or("").str()] = std::move(items[i + 1]);
  return json::Value(std::move(map));
}

/// The objects in the list `key` of a metadata map.
std::vector<const json::Object *> objectsOf(const json::Object *map,
                                            StringRef key) {
  std::vector<const json::Object *> objects;
  if (const json::Array *list = map ? map->getArray(key) : nullptr)
    for (const json::Value &item : *list)
      if (const json::Object *object = item.getAsObject())
        objects.push_back(object);
  return objects;
}

/// `loadKernel` has checked the table of sections.
llvm::ArrayRef<ElfSection> sectionsOf(const ElfFile &elf) {
  return cantFail(elf.sections());
}

Error identifyChip(const ElfFile &elf, Kernel &kernel) {
  const ElfFile::Elf_Ehdr &header = elf.getHeader();
  if (!header.checkMagic() || header.e_machine != llvm::ELF::EM_AMDGPU ||
      header.getFileClass() != llvm::ELF::ELFCLASS64 ||
      header.getDataEncoding() != llvm::ELF::ELFDATA2LSB)
    return malformed("it is not an ELF file for an AMD GPU");
  if (header.e_type != llvm::ELF::ET_DYN)
    return malformed("it is not linked as a shared object");
  kernel.hardware = findHardware(header.e_flags & llvm::ELF::EF_AMDGPU_MACH);
  if (!kernel.hardware)
    return malformed("it is for a chip that the emulator does not know");
  return Error::success();
}

Error mapSegments(const ElfFile &elf, Kernel &kernel) {
  auto segments = elf.program_headers();
  if (!segments)
    return malformed(segments.takeError());
  for (const ElfFile::Elf_Phdr &segment : *segments) {
    if (segment.p_type != llvm::ELF::PT_LOAD)
      continue;
    if (!fits(segment.p_offset, segment.p_filesz, elf.getBufSize()) ||
        !fits(segment.p_vaddr, segment.p_memsz, kLargestImage) ||
        segment.p_filesz > segment.p_memsz)
      return malformed("a segment lies outside the file");
    kernel.image.resize(std::max<uint64_t>(kernel.image.size(),
                                           segment.p_vaddr + segment.p_memsz));
    std::copy_n(elf.base() + segment.p_offset, segment.p_filesz,
                kernel.image.data() + segment.p_vaddr);
  }
  return Error::success();
}

Error relocate(const ElfFile &elf, const ElfSection &section, Kernel &kernel) {
  auto relocations = elf.relas(section);
  if (!relocations)
    return malformed(relocations.takeError());
  for (const ElfFile::Elf_Rela &relocation : *relocations) {
    uint64_t value = kImageAddress + relocation.r_addend;
    uint32_t type = relocation.getType(/*isMips64EL=*/false);
    if (type == llvm::ELF::R_AMDGPU_ABS64) {
      auto symbol = elf.getEntry<ElfSymbol>(
          section.sh_link, relocation.getSymbol(/*isMips64EL=*/false));
      if (!symbol)
        return malformed(symbol.takeError());
      if ((*symbol)->isUndefined())
        return malformed("it refers to an undefined symbol");
      value += (*symbol)->st_value;
    } else if (type != llvm::ELF::R_AMDGPU_RELATIVE64) {
      return malformed("it has a relocation of type " + llvm::Twine(type));
    }
    if (!fits(relocation.r_offset, sizeof(value), kernel.image.size()))
      return malformed("a relocation lies outside the segments");
    llvm::support::endian::write64le(&kernel.image[relocation.r_offset], value);
  }
  return Error::success();
}

Expected<json::Value> readMetadataNote(const ElfFile &elf) {
  constexpr size_t kNoteAlignment = 4;
  for (const ElfSection &section : sectionsOf(elf)) {
    if (section.sh_type != llvm::ELF::SHT_NOTE ||
        section.sh_offset % kNoteAlignment != 0 ||
        !fits(section.sh_offset, section.sh_size, elf.getBufSize()))
      continue;
    StringRef metadata;
    Error error = Error::success();
    for (const ElfFile::Elf_Note &note : elf.notes(section, error))
      if (note.getType() == llvm::ELF::NT_AMDGPU_METADATA)
        metadata = note.getDescAsStringRef(kNoteAlignment);
    if (error)
      return malformed(std::move(error));
    if (!metadata.empty()) {
      msgpack::Reader reader(metadata);
      return readMessage(reader);
    }
  }
  return malformed("it has no metadata note");
}

Error readArguments(const json::Object &entry, Kernel &kernel) {
  kernel.argumentBytes = entry.getInteger(".kernarg_segment_size").value_or(-1);
  if (kernel.argumentBytes > kLargestArgumentSegment)
    return malformed("the argument segment has no sensible size");
  for (const json::Object *argument : objectsOf(&entry, ".args")) {
    ArgumentSlot slot;
    slot.kind = argument->getString(".value_kind").value_or("");
    slot.offset = argument->getInteger(".offset").value_or(-1);
    slot.size = argument->getInteger(".size").value_or(-1);
    if (!fits(slot.offset, slot.size, kernel.argumentBytes))
      return malformed("an argument lies outside the argument segment");
    kernel.slots.push_back(std::move(slot));
  }
  return Error::success();
}

Error readWorkgroupShape(const json::Object &entry, Kernel &kernel) {
  json::Array shape{entry.getInteger(".max_flat_workgroup_size"), 1, 1};
  if (const json::Array *required = entry.getArray(".reqd_workgroup_size"))
    shape = *required;
  for (auto [extent, value] : llvm::zip(kernel.workgroupShape, shape))
    extent = std::min(value.getAsUINT64().value_or(0), kLargestWorkgroup + 1);
  if (kernel.workgroupSize() == 0 || kernel.workgroupSize() > kLargestWorkgroup)
    return malformed("the workgroup size is not between 1 and 1024");
  return Error::success();
}

Expected<uint64_t> findSymbol(const ElfFile &elf, StringRef name) {
  for (const ElfSection &section : sectionsOf(elf)) {
    if (section.sh_type != llvm::ELF::SHT_DYNSYM)
      continue;
    Expected<StringRef> names = elf.getStringTableForSymtab(section);
    if (!names)
      return malformed(names.takeError());
    auto symbols = elf.symbols(&section);
    if (!symbols)
      return malformed(symbols.takeError());
    for (const ElfSymbol &symbol : *symbols)
      if (llvm::expectedToOptional(symbol.getName(*names)) == name)
        return symbol.st_value;
  }
  return malformed("it has no symbol '" + name + "'");
}

Error readDescriptor(const ElfFile &elf, StringRef symbol, Kernel &kernel) {
  Expected<uint64_t> address = findSymbol(elf, symbol);
  if (!address)
    return address.takeError();
  amdhsa::kernel_descriptor_t &descriptor = kernel.descriptor;
  if (!fits(*address, sizeof(descriptor), kernel.image.size()))
    return malformed("the kernel descriptor lies outside the segments");
  std::memcpy(&descriptor, &kernel.image[*address], sizeof(descriptor));

  kernel.entry = *address + descriptor.kernel_code_entry_byte_offset;
  if (descriptor.kernarg_preload & amdhsa::KERNARG_PRELOAD_SPEC_LENGTH)
    kernel.entry += kPreloadPrologueBytes;
  if (kernel.entry >= kernel.image.size())
    return malformed("the kernel's code lies outside the segments");
  uint64_t waveScratch =
      uint64_t{descriptor.private_segment_fixed_size} * kernel.waveSize();
  if (waveScratch > kernel.hardware->scratchBytesPerWave)
    return malformed("it asks for more scratch memory than a wave can have");
  if (waveScratch * kernel.wavesPerWorkgroup() > kLargestWorkgroupScratch)
    return makeError("the kernel spills more than the emulator's {0} MiB of "
                     "scratch memory for a workgroup; use smaller tiles",
                     kLargestWorkgroupScratch >> 20);
  if (!kernel.hardware->has(Feature::Wave32) && kernel.waveSize() != 64)
    return malformed(kernel.hardware->name + " has no waves of 32 lanes");
  return Error::success();
}

Error readKernel(const ElfFile &elf, StringRef name, Kernel &kernel) {
  Expected<json::Value> metadata = readMetadataNote(elf);
  if (!metadata)
    return metadata.takeError();
  auto entries = objectsOf(metadata->getAsObject(), "amdhsa.kernels");
  for (const json::Object *entry : entries) {
    kernel.name = entry->getString(".name").value_or("");
    if (kernel.name != name && entries.size() > 1)
      continue;
    kernel.usedVectorRegisters = entry->getInteger(".vgpr_count").value_or(0);
    kernel.usedScalarRegisters = entry->getInteger(".sgpr_count").value_or(0);
    kernel.spilledRegisters =
        entry->getInteger(".vgpr_spill_count").value_or(0);
    if (Error error = readArguments(*entry, kernel))
      return error;
    if (Error error = readWorkgroupShape(*entry, kernel))
      return error;
    return readDescriptor(elf, entry->getString(".symbol").value_or(""),
                          kernel);
  }
  return llvm::createStringError("the code object has no kernel named '" +
                                 name + "'");
}

void findFunctions(const ElfFile &elf, Kernel &kernel) {
  for (const ElfSection &section : sectionsOf(elf)) {
    if (section.sh_type != llvm::ELF::SHT_SYMTAB &&
        section.sh_type != llvm::ELF::SHT_DYNSYM)
      continue;
    auto symbols = llvm::expectedToOptional(elf.symbols(&section));
    for (const ElfSymbol &symbol : symbols.value_or(ElfFile::Elf_Sym_Range()))
      if (symbol.getType() == llvm::ELF::STT_FUNC && symbol.isDefined())
        kernel.functions.push_back(symbol.st_value);
  }
}

} // namespace

unsigned Kernel::workgroupSize() const {
  return workgroupShape[0] * workgroupShape[1] * workgroupShape[2];
}

unsigned Kernel::waveSize() const {
  bool narrow = descriptor.kernel_code_properties &
                amdhsa::KERNEL_CODE_PROPERTY_ENABLE_WAVEFRONT_SIZE32;
  return narrow ? 32 : 64;
}

unsigned Kernel::wavesPerWorkgroup() const {
  return llvm::divideCeil(workgroupSize(), waveSize());
}

unsigned Kernel::vectorRegisters() const {
  unsigned granules =
      AMDHSA_BITS_GET(descriptor.compute_pgm_rsrc1,
                      amdhsa::COMPUTE_PGM_RSRC1_GRANULATED_WORKITEM_VGPR_COUNT);
  return (granules + 1) *
         (!hardware->has(Feature::Wave32) || waveSize() == 32 ? 8 : 4);
}

unsigned Kernel::firstAccumulator() const {
  if (!hardware->has(Feature::Mfma))
    return vectorRegisters();
  unsigned granules =
      AMDHSA_BITS_GET(descriptor.compute_pgm_rsrc3,
                      amdhsa::COMPUTE_PGM_RSRC3_GFX90A_ACCUM_OFFSET);
  return (granules + 1) * 4;
}

Expected<Kernel> loadKernel(StringRef codeObject, StringRef name) {
  if (!codeObject.starts_with(llvm::ELF::ElfMagic))
    return malformed("it is not an ELF file");
  // The ELF reader needs aligned bytes.
  std::string aligned = codeObject.str();
  Expected<ElfFile> elf = ElfFile::create(aligned);
  if (!elf)
    return malformed(elf.takeError());
  if (Error error = elf->sections().takeError())
    return malformed(std::move(error));

  Kernel kernel;
  if (Error error = identifyChip(*elf, kernel))
    return error;
  if (Error error = mapSegments(*elf, kernel))
    return error;
  for (const ElfSection &section : sectionsOf(*elf))
    if (section.sh_type == llvm::ELF::SHT_RELA &&
        (section.sh_flags & llvm::ELF::SHF_ALLOC))
      if (Error error = relocate(*elf, section, kernel))
        return error;
  if (Error error = readKernel(*elf, name, kernel))
    return error;
  findFunctions(*elf, kernel);
  return kernel;
}

} // namespace tilewright::amdgpu::emulator
