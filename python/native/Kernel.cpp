#include "python/native/Arguments.h"

#include <array>
#include <unistd.h>
#include <valarray>

namespace tilewright::python {
namespace {

struct Kernel {
  TilewrightKernel *compiled;
  std::vector<Parameter> parameters;
  /// Then a queued launch or a recorded graph may need it at any later time.
  bool hasRunOnDevice = false;
};

struct KernelObject {
  PyObject base;
  Kernel *kernel;
};

PyTypeObject *kernelType = nullptr;
bool hasAnyRunOnDevice = false;

Kernel &getKernel(PyObject *self) {
  return *reinterpret_cast<KernelObject *>(self)->kernel;
}

void freeKernel(PyObject *self) {
  std::unique_ptr<Kernel> kernel(&getKernel(self));
  if (!kernel->hasRunOnDevice)
    tilewrightFreeKernel(kernel->compiled);
  PyObject_Free(self);
  Py_DECREF(kernelType);
}

PyObject *toBytes(TilewrightBytes bytes) {
  return PyBytes_FromStringAndSize(bytes.data,
                                   static_cast<Py_ssize_t>(bytes.size));
}

PyObject *getName(PyObject *self, void *) {
  return PyUnicode_FromString(tilewrightGetName(getKernel(self).compiled));
}

PyObject *getSignature(PyObject *self, void *) {
  return PyUnicode_FromString(tilewrightGetSignature(getKernel(self).compiled));
}

PyObject *getBinary(PyObject *self, void *) {
  return toBytes(tilewrightGetBinary(getKernel(self).compiled));
}

PyObject *runsInPlace(PyObject *self, void *) {
  bool answer = tilewrightRunsInPlace(getKernel(self).compiled);
  return Py_NewRef(answer ? Py_True : Py_False);
}

PyObject *mayWrite(PyObject *self, PyObject *number) {
  size_t argument = PyLong_AsSize_t(number);
  if (PyErr_Occurred())
    return nullptr;
  bool answer = tilewrightMayWrite(getKernel(self).compiled, argument);
  return Py_NewRef(answer ? Py_True : Py_False);
}

PyObject *getStageOutput(PyObject *self, PyObject *name) {
  const char *stage = PyUnicode_AsUTF8AndSize(name, nullptr);
  if (!stage)
    return nullptr;
  return toBytes(tilewrightGetStageOutput(getKernel(self).compiled, stage));
}

PyObject *getResources(PyObject *self, PyObject *asksDriver) {
  TilewrightResources found = {};
  if (!callChecked("LaunchError", [&] {
        return tilewrightGetResources(getKernel(self).compiled,
                                      asksDriver == Py_True, &found);
      }))
    return nullptr;
  return Py_BuildValue("III", found.registersPerLane, found.scratchBytesPerLane,
                       found.sharedBytes);
}

PyObject *addParameter(PyObject *self, PyObject *arguments) {
  const char *name = nullptr;
  const char *type = nullptr;
  Py_ssize_t position = 0;
  if (!PyArg_ParseTuple(arguments, "ssn", &name, &type, &position))
    return nullptr;
  bool isInteger = *type == 'i' || *type == 'u';
  getKernel(self).parameters.push_back(
      {name, type, isInteger ? std::stoi(type + 1) : 0, position});
  return Py_NewRef(Py_None);
}

/// Runs Python's signal handlers, and tells whether one raised an exception.
bool handleSignals(void * /*context*/) {
  // Only the main thread has any, and the others need not wait for the GIL.
  if (gettid() != getpid())
    return false;
  HoldInterpreter hold;
  return PyErr_CheckSignals() != 0;
}

void printToPython(void * /*context*/, TilewrightBytes text) {
  HoldInterpreter hold;
  PySys_FormatStdout("%s", std::string(text.data, text.size).c_str());
}

void callWithText(void *function, TilewrightBytes text) {
  HoldInterpreter hold;
  if (!PyErr_Occurred())
    Py_XDECREF(PyObject_CallFunction(static_cast<PyObject *>(function), "N",
                                     decode(text)));
}

/// One call of the C API, with all that its structs point to.
struct Call {
  explicit Call(const Kernel &kernel)
      : kernel(kernel), arguments(kernel.parameters.size()) {
    launch.arguments = arguments.data();
    launch.argumentCount = arguments.size();
  }

  bool readForHostMemory(PyObject *given);
  bool readInPlace(PyObject *const *given, PyObject *isInPlace);

  PyObject *run() {
    bool hasRun = callChecked("LaunchError", [&] {
      return tilewrightLaunchWith(kernel.compiled, &launch, &options);
    });
    return hasRun ? Py_NewRef(Py_True) : nullptr;
  }

  const Kernel &kernel;
  std::vector<TilewrightArgument> arguments;
  std::valarray<bool> isReadOnly;
  std::vector<TilewrightAllocation> allocations;
  TextList settings;
  TilewrightLaunch launch = {.print = printToPython};
  TilewrightLaunchOptions options = {.isCancelled = handleSignals};
};

/// A converter for the format "O&", whose result is one count of a grid.
int readCount(PyObject *number, void *count) {
  int64_t value = PyLong_AsLongLong(number);
  if (value >= 0 && value <= UINT32_MAX)
    *static_cast<uint32_t *>(count) = value;
  else if (!PyErr_Occurred())
    PyErr_Format(PyExc_ValueError,
                 "a grid cannot be negative or beyond 32 bits, but has %S",
                 number);
  return PyErr_Occurred() ? 0 : 1;
}

bool Call::readForHostMemory(PyObject *given) {
  auto &[x, y, z] = launch.grid;
  PyObject *values = nullptr;
  PyObject *live = nullptr;
  PyObject *warn = nullptr;
  int isChecked = 0;
  int isCooperative = 0;
  if (!PyArg_ParseTuple(given, "(O&O&O&)OO&ppOO", readCount, &x, readCount, &y,
                        readCount, &z, &values, readTexts, &settings,
                        &isChecked, &isCooperative, &live, &warn))
    return false;
  isReadOnly.resize(arguments.size() + 1);
  for (size_t index = 0; index < arguments.size(); ++index) {
    PyObject *value = PyList_GetItem(values, static_cast<Py_ssize_t>(index));
    if (!value || !readArgument(value, kernel.parameters[index],
                                arguments[index], isReadOnly[index]))
      return false;
  }
  if (live != Py_None && !readAllocations(live, allocations))
    return false;

  launch.isChecked = isChecked != 0;
  options.isReadOnly = &isReadOnly[0];
  options.isCooperative = isCooperative != 0;
  options.options = settings.data();
  options.keepsAddresses = live != Py_None;
  options.allocations = allocations.data();
  options.allocationCount = allocations.size();
  options.warn = warn == Py_None ? nullptr : callWithText;
  options.warnContext = warn;
  return true;
}

PyObject *launchOnHostMemory(PyObject *self, PyObject *given) {
  Call call(getKernel(self));
  return call.readForHostMemory(given) ? call.run() : nullptr;
}

PyObject *estimate(PyObject *self, PyObject *given) {
  Call call(getKernel(self));
  TilewrightCost cost = {};
  if (!call.readForHostMemory(given) || !callChecked("LaunchError", [&] {
        return tilewrightEstimate(call.kernel.compiled, &call.launch,
                                  &call.options, &cost);
      }))
    return nullptr;
  return Py_BuildValue("dd", cost.microseconds, cost.instructions);
}

/// Takes x, y, z and the values from the start of `given`. Also fails, without
/// an exception, if a tensor's attribute `isInPlace` is not true.
bool Call::readInPlace(PyObject *const *given, PyObject *isInPlace) {
  for (size_t axis = 0; axis < 3; ++axis)
    if (readCount(given[axis], &launch.grid[axis]) == 0)
      return false;
  for (size_t index = 0; index < arguments.size(); ++index) {
    const Parameter &parameter = kernel.parameters[index];
    PyObject *value = PyTuple_GetItem(given[3], parameter.position);
    Object address;
    if (value && parameter.isPointer()) {
      address = findAddress(value, isInPlace);
      value = address.get();
    }
    bool unused = false;
    if (!value || !readArgument(value, parameter, arguments[index], unused))
      return false;
  }
  return true;
}

PyObject *declineOrFail() {
  return PyErr_Occurred() ? nullptr : Py_NewRef(Py_False);
}

/// Takes x, y, z, values, stream, cooperative and waits.
PyObject *launchOnDeviceMemory(PyObject *self, PyObject *const *given,
                               Py_ssize_t count) {
  static PyObject *const isCuda = PyUnicode_InternFromString("is_cuda");
  if (count != 7)
    return PyErr_Format(PyExc_TypeError, "expected 7 arguments");
  Kernel &kernel = getKernel(self);
  Call call(kernel);
  if (!call.readInPlace(given, isCuda))
    return declineOrFail();
  call.options.usesDeviceMemory = true;
  if (given[4] != Py_None)
    call.options.stream = PyLong_AsVoidPtr(given[4]);
  if (PyErr_Occurred())
    return nullptr;
  call.options.isCooperative = given[5] == Py_True;
  call.options.leavesAssertionsToDriver = given[6] != Py_True;
  kernel.hasRunOnDevice = hasAnyRunOnDevice = true;
  return call.run();
}

/// Takes x, y, z, values, options and the indices of the written arguments.
PyObject *launchOnCpuTensors(PyObject *self, PyObject *const *given,
                             Py_ssize_t count) {
  static PyObject *const isCpu = PyUnicode_InternFromString("is_cpu");
  if (count != 6)
    return PyErr_Format(PyExc_TypeError, "expected 6 arguments");
  Call call(getKernel(self));
  if (!call.readInPlace(given, isCpu) ||
      readTexts(given[4], &call.settings) == 0)
    return declineOrFail();
  for (Py_ssize_t item = 0; item < PyList_Size(given[5]); ++item) {
    size_t index = PyLong_AsSize_t(PyList_GetItem(given[5], item));
    if (index >= call.arguments.size() ||
        isWriteProtected(call.arguments[index].pointer))
      return declineOrFail();
  }
  call.options.options = call.settings.data();
  return PyErr_Occurred() ? nullptr : call.run();
}

} // namespace

PyObject *wrapKernel(TilewrightKernel *kernel) {
  PyObject *object = PyType_GenericAlloc(kernelType, 0);
  if (object)
    reinterpret_cast<KernelObject *>(object)->kernel = new Kernel{kernel};
  return object;
}

PyObject *hasLaunchedOnDevice(PyObject * /*module*/, PyObject * /*unused*/) {
  return Py_NewRef(hasAnyRunOnDevice ? Py_True : Py_False);
}

bool addKernelType(PyObject *module) {
  static auto properties =
      std::to_array<PyGetSetDef>({{"name", getName},
                                  {"signature", getSignature},
                                  {"binary", getBinary},
                                  {"runs_in_place", runsInPlace},
                                  {}});
  static auto methods = std::to_array<PyMethodDef>(
      {{"may_write", mayWrite, METH_O},
       {"stage_output", getStageOutput, METH_O},
       {"resources", getResources, METH_O},
       {"add_parameter", addParameter, METH_VARARGS},
       {"launch", launchOnHostMemory, METH_VARARGS},
       {"estimate", estimate, METH_VARARGS},
       {"launch_on_device", castFunction<PyCFunction>(&launchOnDeviceMemory),
        METH_FASTCALL},
       {"launch_on_cpu_tensors", castFunction<PyCFunction>(&launchOnCpuTensors),
        METH_FASTCALL},
       {}});
  auto slots = std::to_array<PyType_Slot>(
      {{Py_tp_dealloc, reinterpret_cast<void *>(freeKernel)},
       {Py_tp_getset, properties.data()},
       {Py_tp_methods, methods.data()},
       {}});
  PyType_Spec specification = {.name = "tilewright._native.Kernel",
                               .basicsize = sizeof(KernelObject),
                               .flags = Py_TPFLAGS_DISALLOW_INSTANTIATION,
                               .slots = slots.data()};
  kernelType =
      reinterpret_cast<PyTypeObject *>(PyType_FromSpec(&specification));
  return kernelType && PyModule_AddType(module, kernelType) == 0;
}

} // namespace tilewright::python
