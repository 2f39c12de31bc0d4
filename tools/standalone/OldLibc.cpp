// LLVM and the C++ library call one function that glibc 2.35 lacks.

#include <cstdint>
#include <cstdlib>
#include <unistd.h>

extern "C" uint32_t arc4random() noexcept {
  uint32_t bits = 0;
  if (getentropy(&bits, sizeof bits) != 0)
    std::abort();
  return bits;
}
