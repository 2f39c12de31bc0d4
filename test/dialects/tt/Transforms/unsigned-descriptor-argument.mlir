// RUN: tilewright compile %s --target=interpreter --emit=ttir -o - | FileCheck %s

// CHECK: tt.func public @unsigned(%{{.*}}: !tt.ptr<i8>,
// CHECK: tt.atomic_rmw umax
tt.func public @unsigned(%a: !tt.tensordesc<8xui8>, %n: i32, %stride: i64, %at: i32) {
  %x = arith.constant dense<200> : tensor<8xi8>
  tt.descriptor_reduce max, %a[%at], %x : !tt.tensordesc<8xui8>, tensor<8xi8>
  tt.return
}
