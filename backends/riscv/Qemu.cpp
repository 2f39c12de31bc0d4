#include "backends/riscv/Qemu.h"

#include "backends/common/cpu/Execution/ChildProcess.h"
#include "backends/common/cpu/Execution/MemoryFile.h"
#include "core/support/Error.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace tilewright::riscv {
namespace {

/// The first version whose processor `max` has all of RVA23.
constexpr unsigned kNewerQemu = 9;

struct Qemu {
  std::string path;
  unsigned majorVersion;
};

Expected<Qemu> identifyQemu(const std::string &path) {
  Expected<MemoryFile> output = MemoryFile::create();
  if (!output)
    return output.takeError();
  Expected<ChildProcess> process = ChildProcess::start(
      path, {path, "--version"}, {}, output->getDescriptor());
  if (Error error = process ? process->wait() : process.takeError())
    return error;
  std::vector<uint8_t> bytes(output->getSize());
  if (Error error = output->read(0, bytes))
    return error;
  StringRef version = toStringRef(bytes).split("version ").second;
  unsigned major = 0;
  if (version.consumeInteger(10, major))
    return makeError("cannot tell the version of {0}", path);
  return Qemu{path, major};
}

std::vector<std::string> listQemusOnPath() {
  std::string folders = sys::Process::GetEnv("PATH").value_or("");
  std::vector<std::string> paths;
  for (StringRef name : {"qemu-riscv64", "qemu-riscv64-static"})
    for (StringRef folder : split(folders, sys::EnvPathSeparator))
      if (std::string path = (folder + "/" + name).str();
          !folder.empty() && sys::fs::can_execute(path))
        paths.push_back(path);
  return paths;
}

Expected<Qemu> findAnyQemu() {
  std::vector<std::string> paths = listQemusOnPath();
  if (paths.empty())
    return makeError("qemu-riscv64 is not on PATH; install QEMU 7.2 or later "
                     "(on Debian and Ubuntu: apt install qemu-user)");
  return identifyQemu(paths.front());
}

Expected<Qemu> findNewerQemu(StringRef instruction) {
  std::vector<std::string> paths = listQemusOnPath();
  std::string tool = sys::fs::getMainExecutable("", nullptr);
  if (std::string own =
          (sys::path::parent_path(tool) + "/../libexec/tilewright/qemu-riscv64")
              .str();
      sys::fs::can_execute(own))
    paths.push_back(own);
  for (const std::string &path : paths) {
    Expected<Qemu> qemu = identifyQemu(path);
    if (!qemu || qemu->majorVersion >= kNewerQemu)
      return qemu;
  }
  return makeError(
      "the kernel uses the instruction {0}, which QEMU 7.2 cannot run; put "
      "qemu-riscv64 {1} or later anywhere on PATH (Debian 12 has it in "
      "bookworm-backports), or change --cpu and --features",
      instruction, kNewerQemu);
}

} // namespace

Expected<std::vector<std::string>> getQemuCommand(const Requirements &needs,
                                                  unsigned vlen) {
  if (vlen < needs.leastVlen)
    return makeError("the kernel was compiled for vectors of at least {0} "
                     "bits, so it cannot run with --vlen={1}",
                     needs.leastVlen, vlen);
  Expected<Qemu> qemu = needs.newerInstruction.empty()
                            ? findAnyQemu()
                            : findNewerQemu(needs.newerInstruction);
  if (!qemu)
    return qemu.takeError();

  StringRef model = qemu->majorVersion >= kNewerQemu
                        ? "max,zfbfmin=true,zvfbfmin=true,zvfbfwma=true"
                        : "rv64,v=true,vext_spec=v1.0,Zfh=true";
  // Agnostic lanes turn to ones, so that code which relies on them fails.
  std::string cpu = formatv(
      "{0},vlen={1},rvv_ta_all_1s=true,rvv_ma_all_1s=true", model, vlen);
  // Under the empty name, the runner emulates the matrix instructions.
  return std::vector<std::string>{qemu->path, "-cpu", cpu, "-0", ""};
}

} // namespace tilewright::riscv
