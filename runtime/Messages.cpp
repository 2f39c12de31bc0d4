#include "runtime/Messages.h"

#include "runtime/Runtime.h"

namespace tilewright {

std::string formatPrint(const TwProgram &program, const std::string &format,
                        std::span<const uint64_t> values) {
  auto formatInto = [&](char *buffer, size_t size) {
    return twFormatPrint(buffer, size, &program, format.c_str(), values.data(),
                         static_cast<int32_t>(values.size()));
  };
  std::string line(formatInto(nullptr, 0), '\0');
  formatInto(line.data(), line.size() + 1);
  return line + '\n';
}

std::string formatAssertion(const TwProgram &program,
                            std::string_view message) {
  auto [x, y, z] = program.id;
  return "assertion failed in program (" + std::to_string(x) + ", " +
         std::to_string(y) + ", " + std::to_string(z) +
         "): " + std::string(message);
}

} // namespace tilewright
