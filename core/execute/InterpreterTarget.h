#pragma once

namespace tilewright {

class TargetRegistry;

void registerInterpreter(TargetRegistry &registry);

} // namespace tilewright
