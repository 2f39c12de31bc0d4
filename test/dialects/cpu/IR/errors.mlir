// RUN: tilewright-opt %s --split-input-file --verify-diagnostics

func.func @load_rank(%i: index, %other: f32) {
  // expected-error @+1 {{needs a stride and a size for each dimension}}
  %0 = cpu.load_view %i strides[%i] sizes[%i] other %other : tensor<4x4xf32>
  return
}

// -----

func.func @store_rank(%i: index, %tile: tensor<4xf32>) {
  // expected-error @+1 {{needs a stride and a size for each dimension}}
  cpu.store_view %tile, %i strides[%i, %i] sizes[%i, %i] : tensor<4xf32>
  return
}

// -----

func.func @wrapped_rank(%i: index, %other: f32, %wraps: i1) {
  // expected-error @+1 {{needs a region from indices to a 'cpu.element'}}
  %0 = cpu.load_view %i strides[%i] sizes[%i] other %other : tensor<4xf32> unless %wraps {
    cpu.element %i if %wraps
  }
  return
}

// -----

// expected-error @+1 {{`registerBits` must be a power of two, and at least 64}}
#machine = #cpu.machine<scalable = false, registerBits = 0, registers = 16, maxGroup = 2>

// -----

// expected-error @+1 {{`registerBits` must be a power of two, and at least 64}}
#machine = #cpu.machine<scalable = false, registerBits = 32, registers = 16, maxGroup = 2>

// -----

// expected-error @+1 {{`registerBits` must be a power of two, and at least 64}}
#machine = #cpu.machine<scalable = false, registerBits = 192, registers = 16, maxGroup = 2>

// -----

// expected-error @+1 {{`maxGroup` must be a power of two, and at most `registers`}}
#machine = #cpu.machine<scalable = false, registerBits = 128, registers = 0, maxGroup = 2>

// -----

// expected-error @+1 {{`maxGroup` must be a power of two, and at most `registers`}}
#machine = #cpu.machine<scalable = false, registerBits = 128, registers = 16, maxGroup = 0>

// -----

// expected-error @+1 {{`maxGroup` must be a power of two, and at most `registers`}}
#machine = #cpu.machine<scalable = false, registerBits = 128, registers = 16, maxGroup = 3>

// -----

func.func @mixed_fields(%i: index) {
  // expected-error @+1 {{needs from 2 to 8 fields of one type}}
  %0:2 = cpu.segment_load %i -> vector<4xf32>, vector<4xi32>
  return
}
