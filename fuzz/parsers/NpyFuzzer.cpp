#include "core/execute/launchfile/Npy.h"
#include "fuzz/parsers/Harness.h"

using namespace llvm;

/// What is read must also survive being written and read again.
void tilewright::fuzzParser(StringRef input) {
  for (ScalarType type :
       {ScalarType::I1, ScalarType::Fp16, ScalarType::Fp32, ScalarType::I64}) {
    std::optional<Buffer> buffer = expectedToOptional(parseNpy(input, type));
    if (!buffer)
      continue;
    std::string written;
    raw_string_ostream os(written);
    writeNpy(*buffer, os);
    std::optional<Buffer> again = expectedToOptional(parseNpy(written, type));
    if (!again || again->shape != buffer->shape ||
        again->bytes != buffer->bytes)
      std::abort();
  }
}
