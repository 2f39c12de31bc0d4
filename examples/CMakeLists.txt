# The examples are projects of their own. This writes the files that they
# generate, so that editors and linters can read their users.
tilewright_tablegen(backend/Toy.td ToyDialect dialect -dialect=toy)
tilewright_tablegen(backend/Toy.td Toy op)

set(header "${CMAKE_CURRENT_BINARY_DIR}/scale.h")
add_custom_command(
  OUTPUT "${header}"
  COMMAND tilewright compile "${CMAKE_CURRENT_SOURCE_DIR}/ahead-of-time/scale.py"
          --target=host "--signature=*fp32:16,*fp32:16,i32,fp32" -D BLOCK=256
          -o scale.o "--header=${header}"
  DEPENDS ahead-of-time/scale.py
  VERBATIM)
add_custom_target(example-headers ALL DEPENDS "${header}")
