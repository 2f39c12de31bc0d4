#include "backends/common/cpu/Execution/LaunchImage.h"

#include "core/support/Error.h"
#include "runtime/AddressIndex.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace tilewright {

/// Wide enough that an access one row past a large matrix still hits it.
constexpr uint64_t kGuardBytes = uint64_t{4} << 20;

/// Varies from byte to byte, so that no repeated value can hide in it.
static std::vector<uint8_t> makeCanary(uint64_t begin, uint64_t end) {
  std::vector<uint8_t> bytes;
  for (uint64_t offset = begin; offset < end; ++offset)
    bytes.push_back(0xa1 + (offset % 29));
  return bytes;
}

template <typename Record>
static void appendRecordBytes(std::vector<uint8_t> &bytes,
                              const Record &record) {
  append_range(bytes,
               std::bit_cast<std::array<uint8_t, sizeof record>>(record));
}

LaunchImage::LaunchImage(const Launch &launch, const MemoryFile &file)
    : launch(launch), file(file) {
  uint64_t pageBytes = sys::Process::getPageSizeEstimate();
  uint64_t recordBytes =
      std::max(2 * sizeof(TwImageGuard), sizeof(TwImageMapping));
  size = alignTo(sizeof(TwImage) +
                     (launch.slots.size() * sizeof(TwImageArgument)) +
                     (launch.buffers.size() * recordBytes),
                 pageBytes);
  for (const BufferRef &buffer : launch.buffers) {
    if (buffer.address)
      placeAt(*buffer.address, buffer.bytes.size(), pageBytes);
    else
      placeBetweenGuards(buffer, pageBytes);
    size = placements.back().limit;
  }
}

void LaunchImage::placeBetweenGuards(const BufferRef &buffer,
                                     uint64_t pageBytes) {
  uint64_t padded = alignTo(buffer.bytes.size(), buffer.alignment);
  uint64_t granule = std::max(pageBytes, buffer.alignment);
  uint64_t begin = alignTo(size + kGuardBytes + padded, granule) - padded;
  uint64_t end = begin + buffer.bytes.size();
  uint64_t firstPage = alignDown(begin, pageBytes);
  uint64_t upperGuard = alignTo(end, pageBytes);
  placements.push_back(
      {size, firstPage, begin, end, upperGuard, upperGuard + kGuardBytes});
  append_values(guards, TwImageGuard{size, firstPage - size},
                TwImageGuard{upperGuard, kGuardBytes});
}

void LaunchImage::placeAt(uint64_t address, uint64_t bytes,
                          uint64_t pageBytes) {
  if (bytes == 0)
    return placements.push_back({size, size, size, size, size, size});
  uint64_t page = alignDown(address, pageBytes);
  if (mappings.empty() ||
      page > mappings.back().address + mappings.back().bytes)
    mappings.push_back({.address = page, .offset = size});
  TwImageMapping &mapping = mappings.back();
  uint64_t begin = mapping.offset + (address - mapping.address);
  uint64_t limit = alignTo(begin + bytes, pageBytes);
  mapping.bytes = limit - mapping.offset;

  // The canaries of earlier buffers in this page end where this one begins.
  uint64_t first = std::min(size, begin);
  for (Placement &earlier : reverse(placements)) {
    if (earlier.limit <= first)
      break;
    for (uint64_t *offset : {&earlier.upperGuard, &earlier.limit})
      *offset = std::max(first, earlier.end);
  }
  placements.push_back({first, first, begin, begin + bytes, limit, limit});
}

std::vector<uint8_t> LaunchImage::buildHeader(unsigned threads,
                                              int logFile) const {
  TwImage image = {.threadCount = static_cast<int32_t>(threads),
                   .logFile = logFile,
                   .argumentCount = static_cast<uint32_t>(launch.slots.size()),
                   .guardCount = guards.size(),
                   .mappingCount = mappings.size(),
                   .sampleSize = launch.sampleSize};
  copy(launch.grid, std::begin(image.grid));
  std::vector<uint8_t> bytes;
  appendRecordBytes(bytes, image);

  // The runner chooses the image's address, and adds it to the offsets.
  std::vector<uint64_t> starts;
  for (auto [buffer, place] : zip_equal(launch.buffers, placements))
    starts.push_back(buffer.address.value_or(place.begin));
  std::vector<TwImageArgument> arguments;
  for (uint64_t slot : relocateSlots(launch, starts))
    arguments.push_back({.value = slot});
  for (const BufferRef &buffer : launch.buffers)
    for (unsigned slot : buffer.slots)
      arguments[slot].isOffset = buffer.address ? 0 : 1;
  for (const TwImageArgument &argument : arguments)
    appendRecordBytes(bytes, argument);
  for (const TwImageGuard &guard : guards)
    appendRecordBytes(bytes, guard);
  for (const TwImageMapping &mapping : mappings)
    appendRecordBytes(bytes, mapping);
  return bytes;
}

Error LaunchImage::write(unsigned threads, int logFile) const {
  if (Error error = file.reset(size))
    return error;
  for (auto [buffer, place] : zip_equal(launch.buffers, placements)) {
    if (buffer.alignment > TwImageAlignment)
      return makeError("cannot align '{0}' to {1} bytes on this target",
                       buffer.name, buffer.alignment);
    if (Error error = file.write(place.firstPage,
                                 makeCanary(place.firstPage, place.begin)))
      return error;
    if (Error error = file.write(place.begin, buffer.bytes))
      return error;
    if (Error error =
            file.write(place.end, makeCanary(place.end, place.upperGuard)))
      return error;
  }
  return file.write(0, buildHeader(threads, logFile));
}

std::vector<AddressRange> LaunchImage::listContent() const {
  std::vector<AddressRange> ranges;
  uint64_t begin = 0;
  for (const TwImageGuard &guard : guards) {
    ranges.emplace_back(begin, guard.offset);
    begin = guard.offset + guard.bytes;
  }
  ranges.emplace_back(begin, size);
  erase_if(ranges, std::mem_fn(&AddressRange::empty));
  return ranges;
}

Error LaunchImage::checkCanary(uint64_t begin, uint64_t end) const {
  std::vector<uint8_t> found(end - begin);
  if (Error error = file.read(begin, found))
    return error;
  std::vector<uint8_t> canary = makeCanary(begin, end);
  auto changed = std::ranges::mismatch(found, canary).in1;
  if (changed == found.end())
    return Error::success();
  return explainAccess(static_cast<int64_t>(begin) + (changed - found.begin()),
                       "wrote");
}

Error LaunchImage::readBack() const {
  for (auto [buffer, place] : zip_equal(launch.buffers, placements)) {
    if (Error error = checkCanary(place.firstPage, place.begin))
      return error;
    if (Error error = checkCanary(place.end, place.upperGuard))
      return error;
    if (Error error = file.read(place.begin, buffer.bytes))
      return error;
  }
  return Error::success();
}

static Error makeOverrunError(const BufferRef &buffer, int64_t offset,
                              StringRef verb) {
  int64_t elementBytes = getByteWidth(buffer.element);
  return makeError("out-of-bounds access: the kernel {0} element {1} of "
                   "'{2}', which has {3} elements",
                   verb, divideFloorSigned(offset, elementBytes), buffer.name,
                   buffer.bytes.size() / elementBytes);
}

Error LaunchImage::explainAccess(int64_t offset, StringRef verb) const {
  for (auto [buffer, place] : zip_equal(launch.buffers, placements))
    if (std::cmp_greater_equal(offset, place.lowerGuard) &&
        std::cmp_less(offset, place.limit))
      return makeOverrunError(buffer,
                              offset - static_cast<int64_t>(place.begin), verb);
  return makeError(
      "out-of-bounds access: the kernel {0} an address far from every buffer, "
      "such as one that it read from memory; "
      "--target=interpreter names the line and the argument",
      verb);
}

Error LaunchImage::explainFault(int64_t offset, uint64_t address) const {
  if (mappings.empty())
    return explainAccess(offset, "touched");
  std::optional<size_t> nearest =
      AddressIndex(launch.buffers).findNearest(address);
  if (!nearest)
    return makeError("out-of-bounds access: the kernel touched address {0:x}, "
                     "which belongs to no live allocation",
                     address);
  const BufferRef &buffer = launch.buffers[*nearest];
  return makeOverrunError(
      buffer, static_cast<int64_t>(address - buffer.address.value_or(0)),
      "touched");
}

} // namespace tilewright
