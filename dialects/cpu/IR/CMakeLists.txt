tilewright_tablegen(Ops.td Dialect dialect -dialect=cpu)
tilewright_tablegen(Ops.td Attributes attrdef -attrdefs-dialect=cpu)
tilewright_tablegen(Ops.td Ops op)
tilewright_tablegen(Microkernel.td Microkernel attr-interface)

tilewright_library(TilewrightCpu)
