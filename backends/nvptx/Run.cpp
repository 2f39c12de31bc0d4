#include "backends/nvptx/Run.h"

#include "backends/common/gpu/GpuTarget.h"
#include "backends/common/gpu/Options.h"
#include "backends/nvptx/Ptx.h"
#include "core/execute/launchfile/LaunchData.h"
#include "core/support/Cancellation.h"
#include "core/support/Error.h"
#include "core/support/ShortageError.h"
#include "runtime/bundle/Bundle.h"

namespace tilewright::nvptx {

constexpr unsigned kSchedulersPerMultiprocessor = 4;

llvm::Error addPtxToBundle(const Chip &chip, llvm::StringRef ptx,
                           const KernelCall &call, Bundle &bundle) {
  llvm::Expected<PtxKernel> kernel = describePtx(ptx);
  if (!kernel)
    return kernel.takeError();
  size_t given = call.arguments.size();
  if (kernel->parameters < given ||
      kernel->parameters > given + kMostTrailingPointers)
    return makeError("the PTX's kernel has {0} parameters, but the launch has "
                     "{1} arguments",
                     kernel->parameters, given);
  bundle.target = chip.name;
  bundle.capability = chip.capability;
  bundle.code = ptx;
  bundle.entry = kernel->entry;
  bundle.lanes = kernel->lanes;
  bundle.sharedBytes = kernel->sharedBytes;
  bundle.sites = std::move(kernel->sites);
  return llvm::Error::success();
}

static llvm::Expected<TwCudaReport>
launch(const Chip &chip, llvm::StringRef ptx, KernelCall &call,
       const RunOptions &options, bool isTimed) {
  Bundle bundle;
  if (llvm::Error error = addPtxToBundle(chip, ptx, call, bundle))
    return error;
  bundle.sharedBytes = std::min<uint64_t>(
      llvm::SaturatingAdd<uint64_t>(bundle.sharedBytes,
                                    options.values.get(kDynamicLds)),
      INT32_MAX);
  if (uint64_t limit = twGetCudaDevice()->sharedBytes;
      bundle.sharedBytes > limit)
    return makeShortageError(
        {"shared memory", bundle.sharedBytes, limit},
        "the kernel needs {0} bytes of shared memory, but this GPU has {1}",
        bundle.sharedBytes, limit);
  moveIntoBundle(call, bundle);
  BundleOptions how = {isTimed, options.isCooperative, isLaunchCancelled};
  auto outcome = runBundle(bundle, how, [&](const std::string &line) {
    *options.output << line << '\n';
  });
  for (auto [buffer, result] : llvm::zip_equal(call.buffers, bundle.buffers))
    buffer.bytes = std::move(result.bytes);
  if (const auto *failure = std::get_if<LaunchFailure>(&outcome))
    return makeLaunchError(*failure);
  return std::get<TwCudaReport>(outcome);
}

static std::string describeDevice() {
  return "this machine's " + std::string(twGetCudaDevice()->name);
}

llvm::Expected<RunReport> runPtx(const Chip &chip, llvm::StringRef ptx,
                                 KernelCall &call, const RunOptions &options) {
  if (std::string reason = findReasonNotToRunCuda(chip.capability);
      !reason.empty())
    return makeError("cannot run {0} code: {1}; `compile --bundle` packs the "
                     "launch for another machine",
                     chip.name, reason);
  if (llvm::Error error =
          launch(chip, ptx, call, options, /*isTimed=*/false).takeError())
    return error;
  return RunReport{describeDevice()};
}

llvm::Expected<Profile> profilePtx(const Chip &chip, llvm::StringRef ptx,
                                   KernelCall &call,
                                   const RunOptions &options) {
  llvm::Expected<PtxKernel> kernel = describePtx(ptx);
  if (!kernel)
    return kernel.takeError();
  Profile profile;
  auto add = [&](const char *name, double value, Goal goal = Goal::Lower) {
    profile.figures.push_back({name, value, Provenance::Static, goal});
  };
  add("PTX instructions", kernel->instructions);
  add("LDS, bytes", kernel->sharedBytes + options.values.get(kDynamicLds));
  if (!findReasonNotToRunCuda(chip.capability).empty())
    return profile;

  llvm::Expected<TwCudaReport> report =
      launch(chip, ptx, call, options, /*isTimed=*/true);
  if (!report)
    return report.takeError();
  profile.device = describeDevice();
  add("vector registers", report->registers);
  add("scratch, bytes", report->localBytes);
  add("occupancy, waves per SIMD",
      static_cast<double>(report->residentPrograms) * kernel->lanes /
          kWarpSize / kSchedulersPerMultiprocessor,
      Goal::Higher);
  profile.cost = {"microseconds", Provenance::Timed,
                  report->microseconds /
                      std::max(countPrograms(call.grid), 1.0)};
  return profile;
}

} // namespace tilewright::nvptx
