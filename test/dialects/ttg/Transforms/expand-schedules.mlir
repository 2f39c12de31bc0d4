// RUN: tilewright-opt %s --split-input-file --verify-diagnostics --ttg-expand-schedules --cse | FileCheck %s

// With masks, the prologue needs no branch. A loaded value moves along a queue.

// CHECK-LABEL: @masks(
// CHECK-SAME: %[[P:[^:]*]]: !tt.ptr<i32>, %[[LOWER:[^:]*]]: i32, %[[UPPER:[^:]*]]: i32
// CHECK: %[[RUNS:.*]] = arith.cmpi slt, %[[LOWER]], %[[UPPER]]
// CHECK: %[[X0:.*]] = tt.load %{{.*}}, %[[RUNS]] :
// CHECK: %[[LENGTH:.*]] = arith.subi %[[UPPER]], %[[LOWER]]
// CHECK: %[[FOLLOWS:.*]] = arith.cmpi ugt, %[[LENGTH]], %c4_i32
// CHECK: %[[SECOND:.*]] = arith.andi %[[RUNS]], %[[FOLLOWS]]
// CHECK: %[[X1:.*]] = tt.load %{{.*}}, %[[SECOND]] :
// CHECK: scf.for %[[I:.*]] = %[[LOWER]] to %[[UPPER]] step %c4_i32
// CHECK-SAME: iter_args(%[[SUM:.*]] = %c4_i32, %[[OLD:.*]] = %[[X0]], %[[YOUNG:.*]] = %[[X1]])
// CHECK: %[[I1:.*]] = arith.addi %[[I]], %c4_i32
// CHECK: %[[I2:.*]] = arith.addi %[[I1]], %c4_i32
// CHECK: %[[NEXT:.*]] = arith.addi %[[SUM]], %[[OLD]]
// CHECK: %[[LEFT:.*]] = arith.subi %[[UPPER]], %[[I]]
// CHECK: %[[EXISTS:.*]] = arith.cmpi ugt, %[[LEFT]],
// CHECK: %[[AT:.*]] = tt.addptr %[[P]], %[[I2]]
// CHECK: %[[NEW:.*]] = tt.load %[[AT]], %[[EXISTS]] :
// CHECK: scf.yield %[[NEXT]], %[[YOUNG]], %[[NEW]] :
tt.func @masks(%p: !tt.ptr<i32>, %lower: i32, %upper: i32) {
  %c4 = arith.constant 4 : i32
  %total = scf.for %i = %lower to %upper step %c4 iter_args(%sum = %c4) -> i32 : i32 {
    %at = tt.addptr %p, %i {ttg.order = 1} : !tt.ptr<i32>, i32
    %x = tt.load %at {ttg.order = 1} : !tt.ptr<i32>
    %next = arith.addi %sum, %x {ttg.stage = 2} : i32
    scf.yield %next : i32
  } {ttg.stages = 3}
  tt.store %p, %total : !tt.ptr<i32>
  tt.return
}

// -----

// Unrolled, each loaded value keeps its place. The address advances outside all branches.

// CHECK-LABEL: @unrolled(
// CHECK: %[[RUNS:.*]] = arith.cmpi ult
// CHECK: scf.if %[[RUNS]]
// CHECK-NEXT: tt.load %{{[^,]*}} :
// CHECK: %[[WIDE:.*]] = arith.addi %c4_i32, %c4_i32
// CHECK: scf.for unsigned %{{.*}} step %[[WIDE]]
// CHECK-SAME: iter_args(%[[AT:[^ ]*]] = %{{[^ ]*}}, %[[EVEN:[^ ]*]] = %{{[^ ]*}}, %[[ODD:[^ ]*]] = %{{[^ ]*}})
// CHECK:   tt.store %{{.*}}, %[[EVEN]]
// CHECK:   scf.if
// CHECK-NEXT: tt.load %[[AT]] :
// CHECK:   else
// CHECK-NEXT: scf.yield %[[EVEN]] :
// CHECK:   %[[AT1:.*]] = tt.addptr %[[AT]],
// CHECK:   scf.if
// CHECK:     tt.store %{{.*}}, %[[ODD]]
// CHECK:     scf.if
// CHECK-NEXT: tt.load %[[AT1]] :
// CHECK:     else
// CHECK-NEXT: scf.yield %[[ODD]] :
// CHECK:   else
// CHECK:   %[[AT2:.*]] = tt.addptr %[[AT1]],
// CHECK-NEXT: scf.yield %[[AT2]],
tt.func @unrolled(%p: !tt.ptr<i32>, %q: !tt.ptr<i32>, %lower: i32, %upper: i32) {
  %c4 = arith.constant 4 : i32
  scf.for unsigned %i = %lower to %upper step %c4 iter_args(%at = %p) -> !tt.ptr<i32> : i32 {
    %x = tt.load %at {ttg.order = 1, ttg.branch} : !tt.ptr<i32>
    tt.store %q, %x {ttg.stage = 2} : !tt.ptr<i32>
    %next = tt.addptr %at, %c4 {ttg.order = 2} : !tt.ptr<i32>, i32
    scf.yield %next : !tt.ptr<i32>
  } {ttg.stages = 3, ttg.unroll = 2}
  tt.return
}

// -----

// With an epilogue, the main loop stops a step early and needs no mask. Each load gives the next one's address.

// CHECK-LABEL: @epilogue(
// CHECK-SAME: %[[P:[^:]*]]: !tt.ptr<i32>, %[[Q:[^:]*]]: !tt.ptr<i32>, %[[LOWER:[^:]*]]: i32, %[[UPPER:[^:]*]]: i32
// CHECK: scf.if
// CHECK: %[[FIRST:.*]] = tt.load %{{[^,]*}} :
// CHECK: %[[SHORT:.*]] = arith.subi %[[UPPER]], %c4_i32
// CHECK: %[[END:.*]] = arith.select %{{.*}}, %[[SHORT]], %[[LOWER]]
// CHECK: %[[LAST:.*]]:2 = scf.for %{{.*}} = %[[LOWER]] to %[[END]] step %c4_i32 iter_args(%[[X:[^ ]*]] = %[[FIRST]],
// CHECK:   %[[AT:.*]] = tt.addptr %[[P]], %[[X]]
// CHECK:   tt.load %[[AT]] :
// CHECK:   tt.store %[[Q]], %[[X]]
// CHECK: }
// CHECK-NOT: tt.load
// CHECK: tt.store %[[Q]], %[[LAST]]#0
tt.func @epilogue(%p: !tt.ptr<i32>, %q: !tt.ptr<i32>, %lower: i32, %upper: i32) {
  %c4 = arith.constant 4 : i32
  scf.for %i = %lower to %upper step %c4 iter_args(%link = %c4) -> i32 : i32 {
    %at = tt.addptr %p, %link : !tt.ptr<i32>, i32
    %x = tt.load %at : !tt.ptr<i32>
    tt.store %q, %x {ttg.stage = 1} : !tt.ptr<i32>
    scf.yield %x : i32
  } {ttg.stages = 2, ttg.epilogue = 1}
  tt.return
}

// -----

// Each clone of an inner loop is pipelined by its own schedule.

// CHECK-LABEL: @nested(
// CHECK: scf.if
// CHECK:   tt.load
// CHECK:   scf.for
// CHECK:     tt.load
// CHECK:   scf.for
// CHECK:     scf.if
// CHECK:       tt.load
// CHECK:       scf.for
// CHECK:         tt.load
// CHECK:     tt.store
tt.func @nested(%p: !tt.ptr<i32>, %q: !tt.ptr<i32>, %lower: i32, %upper: i32) {
  %c1 = arith.constant 1 : i32
  scf.for %i = %lower to %upper step %c1 : i32 {
    %total = scf.for %j = %lower to %i step %c1 iter_args(%sum = %i) -> i32 : i32 {
      %x = tt.load %p : !tt.ptr<i32>
      %next = arith.addi %sum, %x {ttg.stage = 1} : i32
      scf.yield %next : i32
    } {ttg.stages = 2, ttg.branch}
    tt.store %q, %total {ttg.stage = 1} : !tt.ptr<i32>
  } {ttg.stages = 2}
  tt.return
}

// -----

tt.func @operand_in_a_later_stage(%p: !tt.ptr<i32>, %n: i32) {
  scf.for %i = %n to %n step %n : i32 {
    %x = tt.load %p {ttg.stage = 1} : !tt.ptr<i32>
    // expected-error @+1 {{is scheduled before one of its operands}}
    tt.store %p, %x : !tt.ptr<i32>
  } {ttg.stages = 2}
  tt.return
}

// -----

tt.func @carried_operand_later_in_the_step(%n: i32) {
  scf.for %i = %n to %n step %n iter_args(%a = %n) -> i32 : i32 {
    // expected-error @+1 {{is scheduled before one of its operands}}
    %b = arith.addi %a, %i : i32
    %c = arith.muli %b, %i {ttg.stage = 1} : i32
    scf.yield %c : i32
  } {ttg.stages = 2}
  tt.return
}

// -----

tt.func @no_mask(%p: !tt.ptr<i32>, %n: i32) {
  scf.for %i = %n to %n step %n : i32 {
    // expected-error @+1 {{cannot be masked off, so it needs a branch to run in an early stage}}
    %x = tt.atomic_cas relaxed, gpu, %p, %i, %n : (!tt.ptr<i32>, i32, i32) -> i32
  } {ttg.stages = 2}
  tt.return
}

// -----

tt.func @no_such_stage(%p: !tt.ptr<i32>, %n: i32) {
  scf.for %i = %n to %n step %n : i32 {
    // expected-error @+1 {{needs ttg.stage to be an integer from 0 to 1}}
    tt.store %p, %i {ttg.stage = 2} : !tt.ptr<i32>
  } {ttg.stages = 2}
  tt.return
}

// -----

tt.func @long_epilogue(%n: i32) {
  // expected-error @+1 {{needs ttg.epilogue to be an integer from 0 to 1}}
  scf.for %i = %n to %n step %n : i32 {
  } {ttg.stages = 2, ttg.epilogue = 2}
  tt.return
}
