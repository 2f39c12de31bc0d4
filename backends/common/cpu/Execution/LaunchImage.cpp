#include "backends/common/cpu/Execution/LaunchImage.h"

#include "core/support/Error.h"
#include "runtime/cpu/runner/Runner.h"

#include "llvm/ADT/SmallVectorExtras.h"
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
  size = alignTo(sizeof(TwImage) +
                     (launch.slots.size() * sizeof(TwImageArgument)) +
                     (2 * launch.buffers.size() * sizeof(TwImageGuard)),
                 pageBytes);
  for (const BufferRef &buffer : launch.buffers) {
    uint64_t padded = alignTo(buffer.bytes.size(), buffer.alignment);
    uint64_t granule = std::max(pageBytes, buffer.alignment);
    uint64_t begin = alignTo(size + kGuardBytes + padded, granule) - padded;
    uint64_t end = begin + buffer.bytes.size();
    uint64_t upperGuard = alignTo(end, pageBytes);
    placements.push_back({.lowerGuard = size,
                          .firstPage = alignDown(begin, pageBytes),
                          .begin = begin,
                          .end = end,
                          .upperGuard = upperGuard,
                          .limit = upperGuard + kGuardBytes});
    size = placements.back().limit;
  }
}

std::vector<uint8_t> LaunchImage::buildHeader(unsigned threads,
                                              int logFile) const {
  TwImage image = {.threadCount = static_cast<int32_t>(threads),
                   .logFile = logFile,
                   .argumentCount = static_cast<uint32_t>(launch.slots.size()),
                   .guardCount = 2 * placements.size()};
  copy(launch.grid, std::begin(image.grid));
  std::vector<uint8_t> bytes;
  appendRecordBytes(bytes, image);

  // The runner chooses the image's address, and adds it to these offsets.
  auto offsets = map_to_vector(placements, std::mem_fn(&Placement::begin));
  std::vector<TwImageArgument> arguments;
  for (uint64_t slot : relocateSlots(launch, offsets))
    arguments.push_back({.value = slot});
  for (const BufferRef &buffer : launch.buffers)
    for (unsigned slot : buffer.slots)
      arguments[slot].isOffset = 1;
  for (const TwImageArgument &argument : arguments)
    appendRecordBytes(bytes, argument);
  for (const Placement &place : placements) {
    appendRecordBytes(bytes, TwImageGuard{place.lowerGuard,
                                          place.firstPage - place.lowerGuard});
    appendRecordBytes(bytes, TwImageGuard{place.upperGuard, kGuardBytes});
  }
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

Error LaunchImage::explainAccess(int64_t offset, StringRef verb) const {
  for (auto [buffer, place] : zip_equal(launch.buffers, placements)) {
    if (std::cmp_less(offset, place.lowerGuard) ||
        std::cmp_greater_equal(offset, place.limit))
      continue;
    int64_t elementBytes = getByteWidth(buffer.element);
    int64_t element = divideFloorSigned(
        offset - static_cast<int64_t>(place.begin), elementBytes);
    return makeError("out-of-bounds access: the kernel {0} element {1} of "
                     "'{2}', which has {3} elements",
                     verb, element, buffer.name,
                     buffer.bytes.size() / elementBytes);
  }
  return makeError(
      "out-of-bounds access: the kernel {0} an address far from every buffer, "
      "such as one that it read from memory; "
      "--target=interpreter names the line and the argument",
      verb);
}

} // namespace tilewright
