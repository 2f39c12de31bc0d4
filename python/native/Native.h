// tilewright._native: the C API for Python. _native.pyi gives its types.
//
// As in Python's own API, a function that fails sets an exception, and returns
// null or false.

#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "capi/tilewright.h"

#include <memory>
#include <string>
#include <vector>

namespace tilewright::python {

struct Release {
  void operator()(PyObject *object) const { Py_DECREF(object); }
};
/// A reference of our own.
using Object = std::unique_ptr<PyObject, Release>;

/// Raises the exception of that name in tilewright.errors, if there is an
/// error. Takes the error over.
bool check(const char *exception, TilewrightError *error);

/// Calls into the compiler while other Python threads run.
template <typename Call>
bool callChecked(const char *exception, Call call) {
  PyThreadState *state = PyEval_SaveThread();
  TilewrightError *error = call();
  PyEval_RestoreThread(state);
  return check(exception, error);
}

/// For a function that the compiler calls back.
class HoldInterpreter {
public:
  HoldInterpreter() = default;
  HoldInterpreter(const HoldInterpreter &) = delete;
  HoldInterpreter &operator=(const HoldInterpreter &) = delete;
  ~HoldInterpreter() { PyGILState_Release(state); }

private:
  PyGILState_STATE state = PyGILState_Ensure();
};

/// Python's tables hold functions of every calling convention as one type.
template <typename To, typename From>
To castFunction(From function) {
  return reinterpret_cast<To>(reinterpret_cast<void (*)()>(function));
}

PyObject *decode(TilewrightBytes text);

/// A tuple of strings as the C API takes a list: with a null at its end. The
/// tuple owns the text.
using TextList = std::vector<const char *>;
/// A converter for the format "O&", whose result is a `TextList`.
int readTexts(PyObject *tuple, void *list);

bool addKernelType(PyObject *module);
/// Takes the kernel over.
PyObject *wrapKernel(TilewrightKernel *kernel);
PyObject *hasLaunchedOnDevice(PyObject *module, PyObject *unused);

PyObject *makeSpecializer(PyObject *module, PyObject *arguments);

} // namespace tilewright::python
