// tilewright._native: the C API for Python. _native.pyi gives its types.

#include "capi/tilewright.h"

#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <bit>
#include <cerrno>
#include <linux/futex.h>
#include <memory>
#include <sys/syscall.h>
#include <unistd.h>
#include <valarray>

namespace nb = nanobind;

namespace {

/// Calls into the compiler while other Python threads run. A failure raises the
/// exception of that name in tilewright.errors.
template <typename Call>
void callChecked(const char *exception, Call call) {
  std::unique_ptr<TilewrightError, decltype(&tilewrightFreeError)> error(
      nullptr, tilewrightFreeError);
  {
    nb::gil_scoped_release release;
    error.reset(call());
  }
  // A signal handler's exception, such as KeyboardInterrupt, comes first.
  if (PyErr_Occurred())
    throw nb::python_error();
  if (!error)
    return;
  nb::module_ errors = nb::module_::import_("tilewright.errors");
  std::string_view bytes = tilewrightGetMessage(error.get());
  nb::object text =
      nb::bytes(bytes.data(), bytes.size()).attr("decode")("utf-8", "replace");
  auto [resource, required, limit] = tilewrightGetShortage(error.get());
  nb::object raised =
      resource ? errors.attr("OutOfResources")(required, limit, resource, text)
               : errors.attr(exception)(text);
  PyErr_SetObject(raised.type().ptr(), raised.ptr());
  throw nb::python_error();
}

/// Runs Python's signal handlers, and tells whether one raised an exception.
bool handleSignals(void * /*context*/) {
  // Only the main thread has any, and the others need not wait for the GIL.
  if (gettid() != getpid())
    return false;
  nb::gil_scoped_acquire acquire;
  return PyErr_CheckSignals() != 0;
}

template <typename Getter>
std::vector<std::string> listNames(Getter get) {
  std::vector<std::string> names;
  while (const char *name = get(names.size()))
    names.emplace_back(name);
  return names;
}

nb::list listProperties(const char *target) {
  nb::list list;
  while (true) {
    auto [name, value] = tilewrightGetProperty(target, list.size());
    if (!name)
      return list;
    list.append(nb::make_tuple(name, value));
  }
}

nb::list listOptions(const char *target) {
  nb::list list;
  while (true) {
    TilewrightOption option = tilewrightGetOption(target, list.size());
    if (!option.name)
      return list;
    list.append(nb::make_tuple(option.name, option.defaultValue, option.maximum,
                               option.isForRunning, option.describesMachine));
  }
}

/// As the C API takes a list: with a null at its end.
std::vector<const char *> toList(const std::vector<std::string> &texts) {
  std::vector<const char *> list;
  list.reserve(texts.size() + 1);
  for (const std::string &text : texts)
    list.push_back(text.c_str());
  list.push_back(nullptr);
  return list;
}

nb::bytes toPython(TilewrightBytes bytes) {
  return nb::bytes(bytes.data, bytes.size);
}

void *toAddress(nb::handle number) {
  return std::bit_cast<void *>(nb::cast<uintptr_t>(number));
}

/// Has Linux add 0 to the word at `address`, atomically. Where that would
/// fault, the call fails instead.
bool isWriteProtected(uintptr_t address) {
  uint32_t unused = 0;
  return syscall(SYS_futex, &unused, FUTEX_WAKE_OP_PRIVATE, 0, nullptr,
                 address & ~uintptr_t{3},
                 FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_LT, 0)) < 0 &&
         errno == EFAULT;
}

void printToPython(void * /*context*/, TilewrightBytes text) {
  nb::gil_scoped_acquire acquire;
  PySys_FormatStdout("%s", std::string(text.data, text.size).c_str());
}

/// `type` is Triton's, such as "i32" or "u64". As in C, an unsigned type takes
/// the negative numbers of its width too.
int64_t readInteger(nb::handle value, const std::string &name,
                    const std::string &type) {
  int bits = std::stoi(type.substr(1));
  if (bits == 1)
    return PyObject_IsTrue(value.ptr());
  nb::object whole = nb::steal(PyNumber_Index(value.ptr()));
  if (!whole.is_valid())
    throw nb::python_error();
  if (int64_t number = 0; nb::try_cast(whole, number))
    if (int64_t high = number >> (bits - 1); high == 0 || high == -1)
      return number;
  if (uint64_t number = 0; type.front() == 'u' && nb::try_cast(whole, number))
    if (number >> (bits - 1) == 1)
      return static_cast<int64_t>(number);
  PyErr_Format(PyExc_OverflowError, "'%s' is %S, which does not fit in %s",
               name.c_str(), value.ptr(), type.c_str());
  throw nb::python_error();
}

class Kernel {
public:
  explicit Kernel(TilewrightKernel *kernel)
      : kernel(kernel, tilewrightFreeKernel) {}

  const TilewrightKernel *get() const { return kernel.get(); }

  void describeArguments(std::vector<std::string> givenNames,
                         std::vector<std::string> givenTypes) {
    names = std::move(givenNames);
    types = std::move(givenTypes);
  }

  void launch(uint32_t x, uint32_t y, uint32_t z, const nb::list &values,
              const std::vector<std::string> &settings, bool isChecked,
              bool isCooperative) const {
    std::vector<TilewrightArgument> arguments(values.size());
    std::valarray<bool> isReadOnly(values.size() + 1);
    for (size_t index = 0; index < arguments.size(); ++index)
      arguments[index] = readArgument(values[index], index, isReadOnly[index]);
    TilewrightLaunch request = {.grid = {x, y, z},
                                .arguments = arguments.data(),
                                .argumentCount = arguments.size(),
                                .isChecked = isChecked,
                                .print = printToPython};
    std::vector<const char *> list = toList(settings);
    TilewrightLaunchOptions options = {.isReadOnly = &isReadOnly[0],
                                       .isCooperative = isCooperative,
                                       .isCancelled = handleSignals,
                                       .options = list.data()};
    callChecked("LaunchError", [&] {
      return tilewrightLaunchWith(get(), &request, &options);
    });
  }

private:
  /// A pointer is an address, or a tuple (address, memory, bytes, read-only).
  TilewrightArgument readArgument(nb::handle value, size_t index,
                                  bool &isReadOnly) const {
    TilewrightArgument argument = {.name = names.at(index).c_str()};
    char kind = types.at(index).front();
    if (kind == '*' && nb::isinstance<nb::tuple>(value)) {
      argument.pointer = toAddress(value[0]);
      argument.memory = toAddress(value[1]);
      argument.memoryBytes = nb::cast<size_t>(value[2]);
      isReadOnly = nb::cast<bool>(value[3]);
    } else if (kind == '*') {
      argument.pointer = toAddress(value);
    } else if (kind == 'f' || kind == 'b') {
      argument.real = PyFloat_AsDouble(value.ptr());
    } else {
      argument.integer = readInteger(value, names[index], types[index]);
    }
    if (PyErr_Occurred())
      throw nb::python_error();
    return argument;
  }

  std::unique_ptr<TilewrightKernel, decltype(&tilewrightFreeKernel)> kernel;
  std::vector<std::string> names;
  std::vector<std::string> types;
};

Kernel compile(const std::string &target, const std::string &ir,
               const std::vector<std::string> &options) {
  std::vector<const char *> list = toList(options);
  TilewrightSource source = {.target = target.c_str(),
                             .text = {ir.data(), ir.size()},
                             .options = list.data(),
                             .keepsStages = true};
  TilewrightKernel *kernel = nullptr;
  callChecked("CompileError",
              [&] { return tilewrightCompile(&source, &kernel); });
  return Kernel(kernel);
}

Kernel load(const std::string &target, const std::string &name,
            const std::string &signature, const nb::bytes &binary) {
  TilewrightBytes bytes = {binary.c_str(), binary.size()};
  TilewrightKernel *kernel = nullptr;
  callChecked("LaunchError", [&] {
    return tilewrightLoad(target.c_str(), name.c_str(), signature.c_str(),
                          bytes, &kernel);
  });
  return Kernel(kernel);
}

} // namespace

// NOLINTNEXTLINE(*-reserved-identifier,*-identifier-naming,performance-*):
// nanobind's.
NB_MODULE(_native, module) {
  // Triton keeps kernels in caches that outlive the interpreter's clean-up.
  nb::set_leak_warnings(false);

  nb::class_<Kernel>(module, "Kernel")
      .def_prop_ro(
          "name",
          [](const Kernel &self) { return tilewrightGetName(self.get()); })
      .def_prop_ro(
          "signature",
          [](const Kernel &self) { return tilewrightGetSignature(self.get()); })
      .def_prop_ro("binary",
                   [](const Kernel &self) {
                     return toPython(tilewrightGetBinary(self.get()));
                   })
      .def_prop_ro(
          "runs_in_place",
          [](const Kernel &self) { return tilewrightRunsInPlace(self.get()); })
      .def("may_write",
           [](const Kernel &self, size_t argument) {
             return tilewrightMayWrite(self.get(), argument);
           })
      .def("stage_output",
           [](const Kernel &self, const char *stage) {
             return toPython(tilewrightGetStageOutput(self.get(), stage));
           })
      .def("describe_arguments", &Kernel::describeArguments)
      .def("launch", &Kernel::launch);

  module.def("version", tilewrightGetVersion);
  module.def("targets", [] { return listNames(tilewrightGetTarget); });
  module.def("stages", [](const char *target) {
    return listNames(
        [&](size_t index) { return tilewrightGetStage(target, index); });
  });
  module.def("properties", listProperties);
  module.def("options", listOptions);
  module.def("compile", compile);
  module.def("load", load);
  module.def("last_device", tilewrightGetLastDevice);
  module.def("is_write_protected", isWriteProtected);
}
