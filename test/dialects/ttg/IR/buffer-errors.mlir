// RUN: tilewright-opt %s --split-input-file --verify-diagnostics

#rows = #ttg.shared_linear<{offset = [[0, 1], [0, 2], [1, 0]]}>
!source = !ttg.memdesc<2x4xf32, #rows, #ttg.shared_memory>
tt.func @index_of_a_tile(%source: !source) {
  %two = arith.constant 2 : i32
  // expected-error @+1 {{needs a ring, with one more dimension than its layout}}
  %0 = ttg.memdesc_index %source[%two] : !source -> !source
  tt.return
}

// -----

#rows = #ttg.shared_linear<{offset = [[0, 1], [0, 2], [1, 0]]}>
!source = !ttg.memdesc<2x2x4xf32, #rows, #ttg.shared_memory>
tt.func @index_past_the_end(%source: !source) {
  %two = arith.constant 2 : i32
  // expected-error @+1 {{needs an index within the ring}}
  %0 = ttg.memdesc_index %source[%two] : !source -> !ttg.memdesc<2x4xf32, #rows, #ttg.shared_memory>
  tt.return
}

// -----

#rows = #ttg.shared_linear<{offset = [[0, 1], [0, 2], [1, 0]]}>
!source = !ttg.memdesc<2x2x4xf32, #rows, #ttg.shared_memory>
tt.func @load_of_a_ring(%source: !source) {
  // expected-error @+1 {{needs one tile, not a ring}}
  %0 = ttg.local_load %source : !source -> tensor<2x2x4xf32>
  tt.return
}

// -----

#rows = #ttg.shared_linear<{offset = [[0, 1], [0, 2], [1, 0]]}>
!source = !ttg.memdesc<2x4xf32, #rows, #ttg.shared_memory>
tt.func @slice_past_the_end(%source: !source) {
  // expected-error @+1 {{needs a slice within the buffer}}
  %0 = ttg.memdesc_subslice %source[0, 4] : !source -> !ttg.memdesc<2x2xf32, #rows, #ttg.shared_memory, 2x4>
  tt.return
}

// -----

#rows = #ttg.shared_linear<{offset = [[0, 1], [0, 2], [1, 0]]}>
!source = !ttg.memdesc<2x4xf32, #rows, #ttg.shared_memory>
tt.func @unaligned_slice(%source: !source) {
  // expected-error @+1 {{needs offsets that are multiples of the slice's shape}}
  %0 = ttg.memdesc_subslice %source[0, 1] : !source -> !ttg.memdesc<2x2xf32, #rows, #ttg.shared_memory, 2x4>
  tt.return
}

// -----

#rows = #ttg.shared_linear<{offset = [[0, 1], [0, 2], [1, 0]]}>
!source = !ttg.memdesc<2x4xf32, #rows, #ttg.shared_memory>
tt.func @too_few_offsets(%source: !source) {
  // expected-error @+1 {{expected 2 offset values, got 1}}
  %0 = ttg.memdesc_subslice %source[0] : !source -> !ttg.memdesc<2x2xf32, #rows, #ttg.shared_memory, 2x4>
  tt.return
}

// -----

#rows = #ttg.shared_linear<{offset = [[0, 1], [0, 2], [1, 0]]}>
!source = !ttg.memdesc<2x4xf32, #rows, #ttg.shared_memory>
tt.func @slice_as_a_whole_buffer(%source: !source) {
  // expected-error @+1 {{must keep the element type, the layout and the whole shape}}
  %0 = ttg.memdesc_subslice %source[0, 0] : !source -> !ttg.memdesc<1x4xf32, #ttg.shared_linear<{offset = [[0, 1], [0, 2]]}>, #ttg.shared_memory>
  tt.return
}

// -----

#rows = #ttg.shared_linear<{offset = [[0, 1], [0, 2], [1, 0]]}>
!source = !ttg.memdesc<2x4xf32, #rows, #ttg.shared_memory>
tt.func @transpose_that_moves_data(%source: !source) {
  // expected-error @+1 {{moves no data, so its result must be}}
  %0 = ttg.memdesc_trans %source {order = array<i32: 1, 0>} : !source -> !ttg.memdesc<4x2xf32, #ttg.shared_linear<{offset = [[0, 1], [1, 0], [2, 0]]}>, #ttg.shared_memory>
  tt.return
}

// -----

#rows = #ttg.shared_linear<{offset = [[0, 1], [0, 2], [1, 0]]}>
!source = !ttg.memdesc<2x4xf32, #rows, #ttg.shared_memory>
tt.func @bad_order(%source: !source) {
  // expected-error @+1 {{needs an order that lists each dimension once}}
  %0 = ttg.memdesc_trans %source {order = array<i32: 2, 0>} : !source -> !source
  tt.return
}

// -----

#rows = #ttg.shared_linear<{offset = [[0, 1], [0, 2], [1, 0]]}>
!source = !ttg.memdesc<2x2xf32, #rows, #ttg.shared_memory, 2x4>
tt.func @reshape_of_a_slice(%source: !source) {
  // expected-error @+1 {{needs one whole tile, not a ring or a slice}}
  %0 = ttg.memdesc_reshape %source : !source -> !source
  tt.return
}

// -----

#rows = #ttg.shared_linear<{offset = [[0, 1], [0, 2], [1, 0]]}>
!source = !ttg.memdesc<2x4xf32, #rows, #ttg.shared_memory>
tt.func @reshape_that_pads(%source: !source) {
  // expected-error @+1 {{moves no data, so its result must be}}
  %0 = ttg.memdesc_reshape %source : !source -> !ttg.memdesc<8xf32, #ttg.padded_shared<[4:+1] {order = [0], shape = [8]}>, #ttg.shared_memory>
  tt.return
}

// -----

#rows = #ttg.shared_linear<{offset = [[0, 1], [0, 2], [1, 0]]}>
!rows = !ttg.memdesc<2x4xf32, #rows, #ttg.shared_memory>
!columns = !ttg.memdesc<2x4xf32, #ttg.shared_linear<{offset = [[1, 0], [0, 1], [0, 2]]}>, #ttg.shared_memory>
tt.func @layouts_cannot_merge(%c: i1, %rows: !rows, %columns: !columns) {
  // expected-error @+1 {{all of {true_value, false_value, result} have same type}}
  %0 = "arith.select"(%c, %rows, %columns) : (i1, !rows, !columns) -> !rows
  tt.return
}

// -----

#rows = #ttg.shared_linear<{offset = [[0, 1], [0, 2], [1, 0]]}>
// expected-error @+1 {{a slice must fit in the shape that it is taken from}}
!bad = !ttg.memdesc<2x8xf32, #rows, #ttg.shared_memory, 2x4>

// -----

#rows = #ttg.shared_linear<{offset = [[0, 1], [0, 2], [1, 0]]}>
// expected-error @+1 {{a ring has from 1 to 16777216 elements}}
!bad = !ttg.memdesc<4294967296x2x4xf32, #rows, #ttg.shared_memory>

// -----

// expected-error @+1 {{intervals and paddings must be powers of two}}
#bad = #ttg.padded_shared<[4:+3] {order = [0], shape = [8]}>

// -----

// expected-error @+1 {{a tile's extents must be powers of two}}
#bad = #ttg.padded_shared<[4:+1] {order = [0], shape = [6]}>

// -----

// expected-error @+1 {{a buffer holds numbers or pointers, of 1, 8, 16, 32 or 64 bits}}
!bad = !ttg.memdesc<2xi4, #ttg.shared_linear<{offset = [[1]]}>, #ttg.shared_memory>

// -----

// expected-error @+1 {{each basis needs a coordinate for each dimension}}
#bad = #ttg.shared_linear<{offset = [[], []]}>

// -----

// Wrapped around, [0, 6] would be the missing [0, 2].
#wide = #ttg.shared_linear<{offset = [[0, 1], [0, 6], [1, 0]]}>
// expected-error @+1 {{the layout's bases must lie within the tile}}
!bad = !ttg.memdesc<2x4xf32, #wide, #ttg.shared_memory>

// -----

// The rows of a ring's tile count, and not its slots.
#tall = #ttg.padded_shared<[4:+1] {offset = [[0, 1], [2, 2], [1, 0]]}>
// expected-error @+1 {{the layout's bases must lie within the tile}}
!bad = !ttg.memdesc<4x2x4xf32, #tall, #ttg.shared_memory>
