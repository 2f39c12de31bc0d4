#pragma once

#include "runtime/gpu/Driver.h"

namespace tilewright {

constexpr std::string_view kCudaLoader = "cuda";

/// NVIDIA's driver, which loads PTX. TILEWRIGHT_CUDA_LIBRARY names the library
/// to use. If it is empty, none is.
GpuDriver &getCudaDriver();

} // namespace tilewright
