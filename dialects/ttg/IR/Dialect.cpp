// Generated definitions only, so that editing a verifier does not rebuild them.

#include "dialects/ttg/IR/Dialect.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

#include "dialects/ttg/IR/Dialect.cpp.inc"
#include "dialects/ttg/IR/Interfaces.cpp.inc"
#include "dialects/ttg/IR/OpInterfaces.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "dialects/ttg/IR/Attributes.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "dialects/ttg/IR/Types.cpp.inc"

#define GET_OP_CLASSES
#include "dialects/ttg/IR/Ops.cpp.inc"

void tilewright::ttg::TritonGPUDialect::initialize() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "dialects/ttg/IR/Attributes.cpp.inc"
      >();
  addTypes<
#define GET_TYPEDEF_LIST
#include "dialects/ttg/IR/Types.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "dialects/ttg/IR/Ops.cpp.inc"
      >();
  attachLayoutRules();
}
