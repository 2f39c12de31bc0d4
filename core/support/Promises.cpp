#include "core/support/Promises.h"

#include "core/support/Error.h"

#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace tilewright {

static bool isMultiple(uint64_t slot, ArgumentType type, uint64_t divisor) {
  // Each launch asks this of most arguments, and a division is slow.
  if (isPowerOf2_64(divisor) && (slot & (divisor - 1)) == 0)
    return true;
  if (type.isPointer)
    return slot % divisor == 0;
  if (isSignedInteger(type.element))
    slot = AbsoluteValue(SignExtend64(slot, getBitWidth(type.element)));
  // Divisibility says nothing of a float.
  return isFloat(type.element) || slot % divisor == 0;
}

Error checkPromises(const Parameter &parameter, uint64_t slot,
                    uint64_t bufferBytes) {
  uint32_t divisor = parameter.divisibility.value_or(1);
  if (divisor > 1 && !isMultiple(slot, parameter.type, divisor))
    return makeError("is not a multiple of {0}, as the kernel was promised",
                     divisor);
  if (parameter.pointerRange == 32U && bufferBytes > INT32_MAX)
    return makeError("is not under 2 GiB, as the kernel was promised");
  return Error::success();
}

} // namespace tilewright
