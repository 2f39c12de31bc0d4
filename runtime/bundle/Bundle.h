// A bundle is one GPU launch with all that it needs: code, data and expected
// results. docs/design/nvidia.md gives the file's format.

#pragma once

#include "runtime/gpu/Cuda.h"
#include "runtime/gpu/MessageLog.h"

#include <string_view>
#include <variant>

namespace tilewright {

struct BundledExpectation {
  std::vector<uint8_t> bytes;
  double relativeTolerance = 0;
  double absoluteTolerance = 0;
};

struct BundledBuffer {
  std::string name;
  /// As in a signature: "fp32".
  std::string type;
  /// What precedes the bytes in a .npy file.
  std::string npyHeader;
  uint64_t alignment = 1;
  std::vector<uint8_t> bytes;
  std::optional<BundledExpectation> expectation;
};

struct BundledArgument {
  /// A scalar's bits, or a pointer's offset in bytes.
  uint64_t bits = 0;
  std::optional<uint32_t> buffer;
};

struct Bundle {
  std::string target;
  /// The least compute capability: 90 for sm_90.
  uint32_t capability = 0;
  std::string kernel;
  /// PTX, and the kernel's name in it.
  std::string code;
  std::string entry;
  std::array<uint32_t, 3> grid = {};
  uint32_t lanes = 0;
  uint32_t sharedBytes = 0;
  std::vector<MessageSite> sites;
  std::vector<BundledBuffer> buffers;
  /// Without the trailing pointers, of which the first is the message log.
  std::vector<BundledArgument> arguments;
};

/// The most pointers that a kernel takes after its own arguments.
inline constexpr size_t kMostTrailingPointers = 2;

std::string serializeBundle(const Bundle &bundle);

/// Gives the bundle, or why `file` is none.
std::variant<Bundle, std::string> parseBundle(std::string_view file);

/// Why this machine cannot run code of that capability; empty if it can.
std::string findReasonNotToRunCuda(uint32_t capability);

/// See twLaunchOnCuda and TwGpuLaunch.
struct BundleOptions {
  bool isTimed = false;
  bool isCooperative = false;
  bool (*isCancelled)() = nullptr;
};

/// Runs the kernel on this machine's GPU, and updates the buffers.
std::variant<TwCudaReport, LaunchFailure>
runBundle(Bundle &bundle, BundleOptions options, const LinePrinter &print);

} // namespace tilewright
