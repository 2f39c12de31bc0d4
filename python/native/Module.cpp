#include "python/native/Arguments.h"

#include <array>

namespace tilewright::python {

int readTexts(PyObject *tuple, void *list) {
  auto &texts = *static_cast<TextList *>(list);
  for (Py_ssize_t index = 0; index < PyTuple_Size(tuple); ++index)
    texts.push_back(
        PyUnicode_AsUTF8AndSize(PyTuple_GetItem(tuple, index), nullptr));
  texts.push_back(nullptr);
  return PyErr_Occurred() ? 0 : 1;
}

/// `make` gives the item for each index in turn, and then null.
template <typename Make>
static PyObject *makeList(Make make) {
  Object list(PyList_New(0));
  for (size_t index = 0; !PyErr_Occurred(); ++index) {
    Object item(make(index));
    if (!item)
      break;
    PyList_Append(list.get(), item.get());
  }
  return PyErr_Occurred() ? nullptr : list.release();
}

static PyObject *toText(const char *text) {
  return text ? PyUnicode_FromString(text) : nullptr;
}

static PyObject *getVersion(PyObject *, PyObject *) {
  return toText(tilewrightGetVersion());
}

static PyObject *getLastDevice(PyObject *, PyObject *) {
  return toText(tilewrightGetLastDevice());
}

static PyObject *listTargets(PyObject *, PyObject *) {
  return makeList(
      [](size_t index) { return toText(tilewrightGetTarget(index)); });
}

static PyObject *listStages(PyObject *, PyObject *name) {
  const char *target = PyUnicode_AsUTF8AndSize(name, nullptr);
  return makeList(
      [&](size_t index) { return toText(tilewrightGetStage(target, index)); });
}

static PyObject *listProperties(PyObject *, PyObject *name) {
  const char *target = PyUnicode_AsUTF8AndSize(name, nullptr);
  return makeList([&](size_t index) {
    auto [key, value] = tilewrightGetProperty(target, index);
    return key ? Py_BuildValue("ss", key, value) : nullptr;
  });
}

static PyObject *listOptions(PyObject *, PyObject *name) {
  const char *target = PyUnicode_AsUTF8AndSize(name, nullptr);
  return makeList([&](size_t index) -> PyObject * {
    TilewrightOption option = tilewrightGetOption(target, index);
    if (!option.name)
      return nullptr;
    return Py_BuildValue("ssLOO", option.name, option.defaultValue,
                         option.maximum,
                         option.isForRunning ? Py_True : Py_False,
                         option.describesMachine ? Py_True : Py_False);
  });
}

static PyObject *compile(PyObject *, PyObject *arguments) {
  TilewrightSource source = {.keepsStages = true};
  Py_ssize_t size = 0;
  TextList options;
  if (!PyArg_ParseTuple(arguments, "ss#O&", &source.target, &source.text.data,
                        &size, readTexts, &options))
    return nullptr;
  source.text.size = size;
  source.options = options.data();
  TilewrightKernel *kernel = nullptr;
  if (!callChecked("CompileError",
                   [&] { return tilewrightCompile(&source, &kernel); }))
    return nullptr;
  return wrapKernel(kernel);
}

static PyObject *load(PyObject *, PyObject *arguments) {
  const char *target = nullptr;
  const char *name = nullptr;
  const char *signature = nullptr;
  TilewrightBytes binary = {};
  Py_ssize_t size = 0;
  if (!PyArg_ParseTuple(arguments, "sssy#", &target, &name, &signature,
                        &binary.data, &size))
    return nullptr;
  binary.size = size;
  TilewrightKernel *kernel = nullptr;
  if (!callChecked("LaunchError", [&] {
        return tilewrightLoad(target, name, signature, binary, &kernel);
      }))
    return nullptr;
  return wrapKernel(kernel);
}

static PyObject *askIfWriteProtected(PyObject *, PyObject *number) {
  void *address = PyLong_AsVoidPtr(number);
  if (PyErr_Occurred())
    return nullptr;
  return Py_NewRef(isWriteProtected(address) ? Py_True : Py_False);
}

static PyObject *createModule() {
  static auto functions = std::to_array<PyMethodDef>(
      {{"version", getVersion, METH_NOARGS},
       {"targets", listTargets, METH_NOARGS},
       {"stages", listStages, METH_O},
       {"properties", listProperties, METH_O},
       {"options", listOptions, METH_O},
       {"compile", compile, METH_VARARGS},
       {"load", load, METH_VARARGS},
       {"last_device", getLastDevice, METH_NOARGS},
       {"has_launched_on_device", hasLaunchedOnDevice, METH_NOARGS},
       {"is_write_protected", askIfWriteProtected, METH_O},
       {"make_specializer", makeSpecializer, METH_VARARGS},
       {}});
  static PyModuleDef definition = {.m_base = PyModuleDef_HEAD_INIT,
                                   .m_name = "tilewright._native",
                                   .m_size = -1,
                                   .m_methods = functions.data()};
  Object module(PyModule_Create(&definition));
  return module && addKernelType(module.get()) ? module.release() : nullptr;
}

} // namespace tilewright::python

// NOLINTNEXTLINE(*-reserved-identifier,*-identifier-naming): Python's name.
PyMODINIT_FUNC PyInit__native() { return tilewright::python::createModule(); }
