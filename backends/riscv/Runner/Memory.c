// The three C library functions that compiled code may call.

#include <riscv_vector.h>
#include <stddef.h>
#include <stdint.h>

void *memmove(void *destination, const void *source, size_t bytes) {
  uint8_t *to = destination;
  const uint8_t *from = source;
  int mustGoBackwards = (uintptr_t)to - (uintptr_t)from < bytes;
  for (size_t left = bytes; left > 0;) {
    size_t length = __riscv_vsetvl_e8m8(left);
    size_t at = mustGoBackwards ? left - length : bytes - left;
    __riscv_vse8(to + at, __riscv_vle8_v_u8m8(from + at, length), length);
    left -= length;
  }
  return destination;
}

void *memcpy(void *destination, const void *source, size_t bytes) {
  return memmove(destination, source, bytes);
}

void *memset(void *destination, int value, size_t bytes) {
  uint8_t *to = destination;
  vuint8m8_t filler =
      __riscv_vmv_v_x_u8m8((uint8_t)value, __riscv_vsetvlmax_e8m8());
  for (size_t done = 0; done < bytes;) {
    size_t length = __riscv_vsetvl_e8m8(bytes - done);
    __riscv_vse8(to + done, filler, length);
    done += length;
  }
  return destination;
}
