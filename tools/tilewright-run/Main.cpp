// Runs bundles on a machine that has a GPU, but neither Tilewright nor LLVM.

#include "runtime/ScalarType.h"
#include "runtime/bundle/Bundle.h"
#include "runtime/bundle/Elements.h"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>
#include <unistd.h>

using namespace tilewright;

namespace {

constexpr std::string_view kUsage =
    R"(Usage: tilewright-run [--out=DIR] [--time] BUNDLE...

Runs what `tilewright compile --bundle` wrote, and checks its results.
  --out=DIR  Write every buffer of the one bundle to DIR/NAME.npy
  --time     Repeat each launch, and print its median time
)";

struct Flags {
  std::vector<std::string> bundles;
  std::filesystem::path outDir;
  bool isTimed = false;
};

using Problem = std::optional<LaunchFailure>;

std::optional<Flags> parseFlags(std::span<char *> words) {
  constexpr std::string_view kOut = "--out=";
  Flags flags;
  for (std::string_view word : words) {
    if (word == "--time")
      flags.isTimed = true;
    else if (word.starts_with(kOut) && word != kOut)
      flags.outDir = word.substr(kOut.size());
    else if (word.starts_with("-"))
      return std::nullopt;
    else
      flags.bundles.emplace_back(word);
  }
  if (flags.bundles.empty() ||
      (flags.bundles.size() > 1 && !flags.outDir.empty()))
    return std::nullopt;
  return flags;
}

std::variant<Bundle, std::string> readBundle(const std::string &path) {
  std::error_code error;
  uintmax_t size = std::filesystem::file_size(path, error);
  if (error)
    return error.message();
  std::string file(size, '\0');
  if (!std::ifstream(path, std::ios::binary)
           .read(file.data(), static_cast<std::streamsize>(size)))
    return std::strerror(errno);
  return parseBundle(file);
}

Problem writeBuffer(const BundledBuffer &buffer,
                    const std::filesystem::path &folder,
                    const std::string &bundlePath) {
  if (buffer.name.find_first_of(std::string_view("/\0", 2)) !=
      std::string::npos)
    return {{"argument '" + buffer.name + "' cannot name a file"}};
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  std::filesystem::path path = folder / (buffer.name + ".npy");
  if (std::filesystem::equivalent(path, bundlePath, error))
    return {
        {"cannot write " + path.string() + ": that would replace the bundle"}};

  // The old file stays until the new one is whole.
  std::string temporary =
      path.string() + "." + std::to_string(getpid()) + ".tmp";
  std::ofstream file(temporary, std::ios::binary);
  file << buffer.npyHeader
       << std::string_view(reinterpret_cast<const char *>(buffer.bytes.data()),
                           buffer.bytes.size());
  file.close();
  if (file && std::rename(temporary.c_str(), path.c_str()) == 0)
    return std::nullopt;
  std::string reason = std::strerror(errno);
  std::filesystem::remove(temporary, error);
  return {{"cannot write " + path.string() + ": " + reason}};
}

Problem checkBuffer(const BundledBuffer &buffer,
                    const BundledExpectation &expectation) {
  ScalarType type = *findScalarType(buffer.type);
  unsigned width = getByteWidth(type);
  auto read = [&](const std::vector<uint8_t> &bytes, size_t index) {
    uint64_t bits = 0;
    std::memcpy(&bits, &bytes[index * width], width);
    return bits;
  };
  size_t count = buffer.bytes.size() / width;
  size_t wrong = 0;
  std::ostringstream first;
  first.precision(width == sizeof(double) ? 20 : 10);
  for (size_t index = 0; index < count; ++index) {
    uint64_t got = read(buffer.bytes, index);
    uint64_t want = read(expectation.bytes, index);
    if (got == want ||
        isCloseEnough(decodeElement(got, type), decodeElement(want, type),
                      isFloat(type), expectation.relativeTolerance,
                      expectation.absoluteTolerance))
      continue;
    if (wrong++ == 0)
      first << "element " << index << " is " << decodeElement(got, type)
            << ", but " << decodeElement(want, type) << " was expected";
  }
  if (wrong == 0)
    return std::nullopt;
  return {{"argument '" + buffer.name + "': " + std::to_string(wrong) + " of " +
           std::to_string(count) + " elements are wrong; " + first.str()}};
}

Problem runAndCheck(const std::string &path, const Flags &flags) {
  std::variant<Bundle, std::string> parsed = readBundle(path);
  if (const auto *reason = std::get_if<std::string>(&parsed))
    return {{"cannot read the bundle: " + *reason}};
  Bundle &bundle = *std::get_if<Bundle>(&parsed);
  auto outcome =
      runBundle(bundle, {.isTimed = flags.isTimed},
                [](const std::string &line) { std::cout << line << '\n'; });
  if (const auto *failure = std::get_if<LaunchFailure>(&outcome))
    return *failure;

  // Wrong results are written too, since they are the ones to look into.
  if (!flags.outDir.empty())
    for (const BundledBuffer &buffer : bundle.buffers)
      if (Problem problem = writeBuffer(buffer, flags.outDir, path))
        return problem;
  size_t checked = 0;
  for (const BundledBuffer &buffer : bundle.buffers) {
    if (!buffer.expectation)
      continue;
    if (Problem problem = checkBuffer(buffer, *buffer.expectation))
      return problem;
    ++checked;
  }

  std::cout << bundle.kernel << " ran on " << twGetCudaDevice()->name;
  if (flags.isTimed)
    std::cout << " in " << std::get_if<TwCudaReport>(&outcome)->microseconds
              << " microseconds";
  if (checked == 0)
    std::cout << "; the launch expects no results\n";
  else
    std::cout << "; " << checked << " of " << checked << " results are right\n";
  return std::nullopt;
}

} // namespace

int main(int argc, char **argv) {
  std::span<char *> words(argv + 1, argv + argc);
  if (std::ranges::count(words, std::string_view("--help")) != 0) {
    std::cout << kUsage;
    return 0;
  }
  std::optional<Flags> flags = parseFlags(words);
  if (!flags) {
    std::cerr << kUsage;
    return 2;
  }
  int status = 0;
  for (const std::string &path : flags->bundles) {
    Problem problem = runAndCheck(path, *flags);
    if (!problem)
      continue;
    if (problem->file.empty())
      std::cerr << path;
    else
      std::cerr << problem->file << ':' << problem->line << ':'
                << problem->column;
    std::cerr << ": error: " << problem->text << '\n';
    status = 1;
  }
  return status;
}
