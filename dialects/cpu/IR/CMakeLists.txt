tilewright_tablegen(Ops.td Dialect.h.inc -gen-dialect-decls -dialect=cpu)
tilewright_tablegen(Ops.td Dialect.cpp.inc -gen-dialect-defs -dialect=cpu)
tilewright_tablegen(Ops.td Attributes.h.inc -gen-attrdef-decls -attrdefs-dialect=cpu)
tilewright_tablegen(Ops.td Attributes.cpp.inc -gen-attrdef-defs -attrdefs-dialect=cpu)
tilewright_tablegen(Ops.td Ops.h.inc -gen-op-decls)
tilewright_tablegen(Ops.td Ops.cpp.inc -gen-op-defs)
tilewright_tablegen(Microkernel.td Microkernel.h.inc -gen-attr-interface-decls)
tilewright_tablegen(Microkernel.td Microkernel.cpp.inc -gen-attr-interface-defs)

tilewright_library(TilewrightCpu
  SOURCES Builder.cpp Dialect.cpp GeneratedOps.cpp Microkernel.cpp VectorFma.cpp)
