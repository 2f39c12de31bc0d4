#include "runtime/bundle/NpyWriter.h"

namespace tilewright {

/// The format version and the header's length follow the magic string.
constexpr size_t kNpyPrefixBytes = kNpyMagic.size() + 4;
constexpr size_t kNpyDataAlignment = 64;

std::string getNpyTypeCode(ScalarType type) {
  char kind = 'u';
  if (type == ScalarType::I1)
    kind = 'b';
  else if (isSignedInteger(type))
    kind = 'i';
  else if (type == ScalarType::Fp16 || type == ScalarType::Fp32 ||
           type == ScalarType::Fp64)
    kind = 'f';
  return kind + std::to_string(getByteWidth(type));
}

std::string makeNpyHeader(const Buffer &buffer) {
  std::string text = "{'descr': '<" + getNpyTypeCode(buffer.element) +
                     "', 'fortran_order': False, 'shape': (";
  for (int64_t size : buffer.shape)
    text += std::to_string(size) + ",";
  text += ")}";
  text.append(-(kNpyPrefixBytes + text.size() + 1) % kNpyDataAlignment, ' ');
  text += '\n';

  std::string versionAndLength = {1, 0, static_cast<char>(text.size()),
                                  static_cast<char>(text.size() >> 8)};
  return std::string(kNpyMagic) + versionAndLength + text;
}

} // namespace tilewright
