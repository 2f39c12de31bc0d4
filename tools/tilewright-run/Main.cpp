// Runs bundles on a machine that has the hardware, but neither Tilewright nor
// LLVM.

#include "runtime/bundle/Bundle.h"
#include "runtime/bundle/NpyWriter.h"

#include <algorithm>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <unistd.h>

using namespace tilewright;

namespace {

constexpr std::string_view kUsage =
    R"(Usage: tilewright-run [--out=DIR] [--time] BUNDLE...

Runs what `tilewright compile --bundle` wrote, and checks its results.
  --out=DIR  Write every buffer of the one bundle to DIR/NAME.npy
  --time     Repeat each launch, and print its time
)";

struct Flags {
  std::vector<std::string> bundles;
  std::filesystem::path outDir;
  bool isTimed = false;
};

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

MaybeFailure writeBuffer(const Buffer &buffer,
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
  file << makeNpyHeader(buffer)
       << std::string_view(reinterpret_cast<const char *>(buffer.bytes.data()),
                           buffer.bytes.size());
  file.close();
  if (file && std::rename(temporary.c_str(), path.c_str()) == 0)
    return std::nullopt;
  std::string reason = std::strerror(errno);
  std::filesystem::remove(temporary, error);
  return {{"cannot write " + path.string() + ": " + reason}};
}

MaybeFailure runAndCheck(const std::string &path, const Flags &flags) {
  OrFailure<Bundle> parsed = readBundle(path);
  if (const auto *failure = std::get_if<LaunchFailure>(&parsed))
    return *failure;
  auto &bundle = std::get<Bundle>(parsed);
  OrFailure<BundleReport> outcome =
      runBundle(bundle, flags.isTimed,
                [](std::string_view lines) { std::cout << lines; });
  if (const auto *failure = std::get_if<LaunchFailure>(&outcome))
    return *failure;

  // Wrong results are written too, since they are the ones to look into.
  if (!flags.outDir.empty())
    for (const Buffer &buffer : bundle.call.buffers)
      if (MaybeFailure failure = writeBuffer(buffer, flags.outDir, path))
        return failure;
  if (MaybeFailure failure = checkResults(bundle.call, bundle.results))
    return failure;

  const auto &report = std::get<BundleReport>(outcome);
  std::cout << bundle.call.kernel << " ran on " << report.device;
  if (report.microseconds)
    std::cout << " in " << *report.microseconds << " microseconds";
  std::cout << "; " << describeRightResults(bundle.results.size()) << '\n';
  return std::nullopt;
}

/// A CPU kernel runs in this process, so its fault is this process's.
void reportFault(int /*signal*/) {
  constexpr std::string_view kText =
      "error: a kernel made a bad access, or used an instruction that this "
      "machine lacks; `tilewright run` tells more\n";
  std::ignore = write(STDERR_FILENO, kText.data(), kText.size());
  _exit(1);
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
  // A fault ends the process at once, and must not lose what was printed.
  std::cout << std::unitbuf;
  for (int signal : {SIGSEGV, SIGBUS, SIGILL})
    std::signal(signal, reportFault);
  int status = 0;
  for (const std::string &path : flags->bundles) {
    MaybeFailure problem = runAndCheck(path, *flags);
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
