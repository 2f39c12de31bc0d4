// RUN: tilewright-opt %s --split-input-file --lower-accesses | FileCheck %s

// CHECK-LABEL: @lengths
// CHECK: "llvm.experimental.get.vector.length"
// CHECK: "llvm.vp.load"
// CHECK: "llvm.vp.merge"
// CHECK: "llvm.experimental.vp.strided.store"
// CHECK: "llvm.vp.reduce.fadd"{{.*}}reassoc
module attributes {cpu.machine = #cpu.machine<scalable = true, registerBits = 256, registers = 32, maxGroup = 8>} {
  func.func @lengths(%p: index, %n: index, %old: vector<[8]xf32>, %start: f32) -> f32 {
    %length = cpu.strip_length %n for vector<[8]xf32>
    %0 = cpu.vector_load %p : index length %length -> vector<[8]xf32>
    %1 = cpu.merge %0, %old length %length : vector<[8]xf32>
    cpu.vector_store %1 : vector<[8]xf32>, %p : index stride %n length %length
    %2 = cpu.reduce addf %start, %1 : vector<[8]xf32> to f32
    return %2 : f32
  }
}

// -----

// CHECK-LABEL: @masks
// CHECK: llvm.load {{.*}} -> vector<8xf32>
// CHECK: %[[WITHIN:.*]] = arith.cmpi slt, {{.*}} : vector<8xi32>
// CHECK: %[[MASK:.*]] = arith.andi %[[WITHIN]]
// CHECK: "llvm.masked.scatter"({{.*}}, %[[MASK]])
// CHECK-LABEL: @booleans
// CHECK: scf.if %arg1
// CHECK:   %[[BYTE:.*]] = llvm.load {{.*}} -> i8
// CHECK:   arith.cmpi ne, %[[BYTE]]
module attributes {cpu.machine = #cpu.machine<scalable = false, registerBits = 256, registers = 16, maxGroup = 2>} {
  func.func @masks(%p: index, %n: index) {
    %0 = cpu.vector_load %p : index -> vector<8xf32>
    cpu.vector_store %0 : vector<8xf32>, %p : index stride %n length %n
    return
  }
  func.func @booleans(%p: index, %mask: i1) -> i1 {
    %0 = cpu.load %p if %mask else %mask : i1
    return %0 : i1
  }
}

// -----

// CHECK-LABEL: @segments
// CHECK: arith.muli {{.*}} overflow<nuw>
// CHECK: "llvm.vp.load"{{.*}} -> vector<[8]xf32>
// CHECK: "llvm.vector.deinterleave2"
// CHECK: "llvm.vector.interleave2"
// CHECK: "llvm.vp.store"
// CHECK: "llvm.vp.cttz.elts"
module attributes {cpu.machine = #cpu.machine<scalable = true, registerBits = 256, registers = 32, maxGroup = 8, maxFields = 8>} {
  func.func @segments(%p: index, %n: index, %mask: vector<[4]xi1>) -> index {
    %pair:2 = cpu.segment_load %p length %n -> vector<[4]xf32>, vector<[4]xf32>
    cpu.segment_store(%pair#1, %pair#0 : vector<[4]xf32>, vector<[4]xf32>), %p length %n
    %first = cpu.find_first %mask length %n : vector<[4]xi1>
    return %first : index
  }
}

// -----

// CHECK-LABEL: @many_bytes
// CHECK: llvm.alloca
// CHECK: scf.for
// CHECK-NOT: llvm.masked
module attributes {cpu.machine = #cpu.machine<scalable = false, registerBits = 256, registers = 16, maxGroup = 2, slowMasks = true>} {
  func.func @many_bytes(%p: index, %n: index) -> vector<64xi8> {
    %bytes = cpu.vector_load %p : index length %n -> vector<64xi8>
    return %bytes : vector<64xi8>
  }
}
