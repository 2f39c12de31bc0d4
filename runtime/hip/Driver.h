#pragma once

#include "runtime/gpu/Driver.h"

namespace tilewright {

constexpr std::string_view kHipLoader = "hip";

/// AMD's driver, which loads code objects. TILEWRIGHT_HIP_LIBRARY names the
/// library to use. If it is empty, none is.
GpuDriver &getHipDriver();

} // namespace tilewright
