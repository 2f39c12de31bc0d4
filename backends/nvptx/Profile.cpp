#include "backends/common/gpu/Device.h"
#include "backends/common/gpu/Options.h"
#include "backends/nvptx/Device.h"
#include "backends/nvptx/Ptx.h"
#include "core/support/LaunchError.h"
#include "runtime/cuda/Driver.h"
#include "runtime/gpu/Copies.h"

namespace tilewright::nvptx {

constexpr unsigned kSchedulersPerMultiprocessor = 4;

static void addStaticFigure(Profile &profile, const char *name, double value,
                            Goal goal = Goal::Lower) {
  profile.figures.push_back({name, value, Provenance::Static, goal});
}

static llvm::Error measureOnGpu(GpuKernel &kernel, const Launch &launch,
                                const GpuLaunchOptions &options,
                                Profile &profile) {
  auto microseconds = toExpected(timeOnCopies(kernel, launch, options));
  if (!microseconds)
    return microseconds.takeError();
  auto resources = toExpected(kernel.getResources(options));
  if (!resources)
    return resources.takeError();

  profile.device = describeRealGpu(kernel.driver);
  addStaticFigure(profile, "vector registers", resources->registers);
  addStaticFigure(profile, "scratch, bytes", resources->scratchBytes);
  addStaticFigure(profile, "occupancy, waves per SIMD",
                  static_cast<double>(resources->residentPrograms) *
                      kernel.image.workgroup[0] / kWarpSize /
                      kSchedulersPerMultiprocessor,
                  Goal::Higher);
  profile.cost = {"microseconds", Provenance::Timed,
                  *microseconds / std::max(countPrograms(launch.grid), 1.0)};
  return toError(launchOnCopies(kernel, launch, options));
}

llvm::Expected<Profile> NVPTXDevice::profile(const Executable &executable,
                                             const Launch &launch,
                                             const RunOptions &options) const {
  llvm::Expected<PtxKernel> ptx = describePtx(executable.getBinary());
  if (!ptx)
    return ptx.takeError();
  GpuLaunchOptions how{options.values.get(kDynamicLds)};
  Profile profile;
  addStaticFigure(profile, "PTX instructions", ptx->instructions);
  addStaticFigure(profile, "LDS, bytes",
                  ptx->image.sharedBytes + how.extraSharedBytes);
  if (!findReasonNotToRun().empty())
    return profile;

  llvm::Expected<KernelImage> image = buildImage(executable);
  if (!image)
    return image.takeError();
  auto kernel = loadGpuKernel(getCudaDriver(), std::move(*image));
  if (!kernel)
    return kernel.takeError();
  if (llvm::Error error = measureOnGpu(**kernel, launch, how, profile))
    return error;
  return profile;
}

} // namespace tilewright::nvptx
