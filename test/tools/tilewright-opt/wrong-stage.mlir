// A stage's pipeline refuses the input of an earlier stage.
// RUN: tilewright-opt %s --gfx942-llir --verify-diagnostics
// RUN: tilewright-opt %s --sm_90-llir --verify-diagnostics

tt.func public @no_layouts(%pointer: !tt.ptr<i32>) {
  // expected-error @+1 {{needs a layout in registers}}
  %range = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %pointers = tt.splat %pointer : !tt.ptr<i32> -> tensor<64x!tt.ptr<i32>>
  tt.store %pointers, %range : tensor<64x!tt.ptr<i32>>
  tt.return
}
