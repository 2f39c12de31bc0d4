#ifndef TILEWRIGHT_TT_OPS_TD
#define TILEWRIGHT_TT_OPS_TD

include "dialects/tt/IR/Attributes.td"
include "dialects/tt/IR/Interfaces.td"
include "dialects/tt/IR/Types.td"
include "mlir/Interfaces/CallInterfaces.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/FunctionInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "mlir/IR/SymbolInterfaces.td"

// Each of these has its verifiers and folders in the .cpp file of its name.
include "dialects/tt/IR/BlockOps.td"
include "dialects/tt/IR/ComputeOps.td"
include "dialects/tt/IR/ElementwiseOps.td"
include "dialects/tt/IR/MemoryOps.td"
include "dialects/tt/IR/ProgramOps.td"
include "dialects/tt/IR/ShapeOps.td"

#endif
