#include "backends/common/cpu/Execution/MemoryFile.h"

#include "core/support/Error.h"

#include "llvm/Support/Errno.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace llvm;

namespace tilewright {

static Error makeMemoryFileError(StringRef action) {
  return makeError("cannot {0} the launch's shared memory: {1}", action,
                   sys::StrError());
}

Expected<MemoryFile> MemoryFile::create() {
  MemoryFile file(memfd_create("tilewright", MFD_CLOEXEC));
  if (file.descriptor < 0)
    return makeMemoryFileError("create");
  return file;
}

MemoryFile::~MemoryFile() {
  if (descriptor >= 0)
    close(descriptor);
}

std::string MemoryFile::getPath() const {
  return "/proc/self/fd/" + std::to_string(descriptor);
}

uint64_t MemoryFile::getSize() const {
  struct stat status = {};
  fstat(descriptor, &status);
  return status.st_size;
}

Error MemoryFile::reset(uint64_t size) const {
  if (ftruncate(descriptor, 0) != 0 ||
      ftruncate(descriptor, static_cast<off_t>(size)) != 0 ||
      lseek(descriptor, 0, SEEK_SET) != 0)
    return makeMemoryFileError("resize");
  return Error::success();
}

Error MemoryFile::write(uint64_t offset, ArrayRef<uint8_t> bytes) const {
  for (size_t done = 0; done < bytes.size();) {
    ssize_t count = pwrite(descriptor, bytes.data() + done, bytes.size() - done,
                           static_cast<off_t>(offset + done));
    if (count <= 0)
      return makeMemoryFileError("write");
    done += count;
  }
  return Error::success();
}

Error MemoryFile::read(uint64_t offset, MutableArrayRef<uint8_t> bytes) const {
  for (size_t done = 0; done < bytes.size();) {
    ssize_t count = pread(descriptor, bytes.data() + done, bytes.size() - done,
                          static_cast<off_t>(offset + done));
    if (count <= 0)
      return makeMemoryFileError("read");
    done += count;
  }
  return Error::success();
}

} // namespace tilewright
