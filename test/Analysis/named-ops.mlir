// RUN: named-opt %s --named-verify -split-input-file -verify-diagnostics -o /dev/null
// RUN: sed 's/expected-warnin[g]/expected-error/' %s > %t.mlir
// RUN: named-opt %t.mlir --named-verify=strict -split-input-file -verify-diagnostics -o /dev/null

!heads = tensor<?x4x4xf32, #named.dims<T, H, D>>
!flat = tensor<?x16xf32>

// A merge is remembered through other ops, and under other names.
func.func @split(%x: !heads, %w: tensor<?x?xf32, #named.dims<S, T>>) {
  // expected-note @below {{operand #0 has that dimension from this 'named.flatten'}}
  %0 = named.flatten %x [H, D] into E : !heads -> !flat
  %1 = named.cumsum %0 over [E] : !flat -> !flat
  %2 = named.matmul %w, %1 : tensor<?x?xf32, #named.dims<S, T>>, !flat -> !flat
  %3 = named.rename %2 [E -> F] : !flat -> !flat
  %4 = named.unflatten %3 F into [H = 4, D = 4] : !flat -> tensor<?x4x4xf32>
  %5 = named.unflatten %3 F into [A = 2, B = 8] : !flat -> tensor<?x2x8xf32>
  %6 = named.unflatten %3 F into [G = 2, H = 2, D = 4] : !flat -> tensor<?x2x2x4xf32>
  // expected-warning @below {{splits 'F' at position 1 of operand #0 [S, F] into [D, H], but it merges [H, D]}}
  // expected-note @below {{split it into [H, D]; 'named.align_to' can then change the order}}
  %7 = named.unflatten %3 F into [D = 4, H = 4] : !flat -> tensor<?x4x4xf32>
  return
}

// -----

// One name is enough if its size stays and its place does not.
func.func @moved(%x: tensor<2x8xf32, #named.dims<H, D>>) {
  // expected-note @below {{from this 'named.flatten'}}
  %0 = named.flatten %x [H, D] into E : tensor<2x8xf32, #named.dims<H, D>> -> tensor<16xf32>
  %1 = named.unflatten %0 E into [X = 2, D = 8] : tensor<16xf32> -> tensor<2x8xf32>
  // expected-warning @below {{into [D, X], but it merges [H, D]}}
  // expected-note @below {{split it}}
  %2 = named.unflatten %0 E into [D = 8, X = 2] : tensor<16xf32> -> tensor<8x2xf32>
  return
}

// -----

!heads = tensor<?x?xf32, #named.dims<H, D>>

func.func @dynamic(%x: !heads, %n: index) {
  // expected-note @below {{from this 'named.flatten'}}
  %0 = named.flatten %x [H, D] into E : !heads -> tensor<?xf32>
  %1 = named.unflatten %0, %n E into [H = ?, D = -1] : tensor<?xf32>, index -> tensor<?x?xf32>
  // expected-warning @below {{into [D, H], but it merges [H, D]}}
  // expected-note @below {{split it}}
  %2 = named.unflatten %0, %n E into [D = ?, H = -1] : tensor<?xf32>, index -> tensor<?x?xf32>
  return
}

// -----

!heads = tensor<4x4xf32, #named.dims<H, D>>
!flat = tensor<16xf32>

// A product or a cut makes a new dimension, and size 1 has no order.
func.func @forgotten(%x: !heads, %w: tensor<16x16xf32, #named.dims<E, O>>,
                     %one: tensor<1x4xf32, #named.dims<H, D>>) {
  %0 = named.flatten %x [H, D] into E : !heads -> !flat
  %1 = named.matmul %0, %w : !flat, tensor<16x16xf32, #named.dims<E, O>> -> !flat
  %2 = named.unflatten %1 O into [D = 4, H = 4] : !flat -> tensor<4x4xf32>
  %3 = named.slice %0 E step 4 : !flat -> tensor<4xf32>
  %4 = named.unflatten %3 E into [D = 2, H = 2] : tensor<4xf32> -> tensor<2x2xf32>
  %5 = named.flatten %one [H, D] into E : tensor<1x4xf32, #named.dims<H, D>> -> tensor<4xf32>
  %6 = named.unflatten %5 E into [D = 4, H = 1] : tensor<4xf32> -> tensor<4x1xf32>
  return
}

// -----

!cube = tensor<2x2x2xf32, #named.dims<T, H, D>>

// Merges of merges, undone at once or in steps.
func.func @nested(%x: !cube) {
  %0 = named.flatten %x [H, D] into E : !cube -> tensor<2x4xf32>
  // expected-note @below {{from this 'named.flatten'}}
  %1 = named.flatten %0 [T, E] into F : tensor<2x4xf32> -> tensor<8xf32>
  %2 = named.unflatten %1 F into [T = 2, H = 2, D = 2] : tensor<8xf32> -> tensor<2x2x2xf32>
  // expected-warning @below {{into [T, D, H], but it merges [T, H, D]}}
  // expected-note @below {{split it}}
  %3 = named.unflatten %1 F into [T = 2, D = 2, H = 2] : tensor<8xf32> -> tensor<2x2x2xf32>
  // expected-note @below {{from this 'named.unflatten'}}
  %4 = named.unflatten %1 F into [T = 2, G = 4] : tensor<8xf32> -> tensor<2x4xf32>
  // expected-warning @below {{into [D, H], but it merges [H, D]}}
  // expected-note @below {{split it}}
  %5 = named.unflatten %4 G into [D = 2, H = 2] : tensor<2x4xf32> -> tensor<2x2x2xf32>
  return
}

// -----

!hd = tensor<4x4xf32, #named.dims<H, D>>
!dh = tensor<4x4xf32, #named.dims<D, H>>
!flat = tensor<16xf32>

// Two orders that meet are one mistake, which later ops do not repeat.
func.func @meet(%x: !hd, %y: !dh) {
  // expected-note @below {{operand #0 has that dimension}}
  %0 = named.flatten %x [H, D] into E : !hd -> !flat
  // expected-note @below {{operand #1 has that dimension}}
  %1 = named.flatten %y [D, H] into E : !dh -> !flat
  // expected-warning @below {{which merges [H, D], with 'E' at position 0 of operand #1 [E], which merges [D, H]}}
  // expected-note @below {{one order}}
  %2 = named.add %0, %1 : !flat, !flat -> !flat
  %3 = named.unflatten %2 E into [H = 4, D = 4] : !flat -> tensor<4x4xf32>
  // expected-warning @below {{which merges [D, H]}}
  // expected-note @below {{one order}}
  %4 = named.matmul %0, %1 : !flat, !flat -> tensor<f32>
  return
}

// -----

!hd = tensor<4x4xf32, #named.dims<H, D>>
!dh = tensor<4x4xf32, #named.dims<D, H>>
!flat = tensor<16xf32>

func.func private @exp(%x: !flat) -> !flat {
  %0 = named.exp %x : !flat -> !flat
  return %0 : !flat
}
func.func private @twice(%x: !flat) -> !flat {
  %0 = call @exp(%x) : (!flat) -> !flat
  %1 = call @exp(%0) : (!flat) -> !flat
  return %1 : !flat
}
func.func private @merge(%x: !hd) -> !flat {
  // expected-note @below {{from this 'named.flatten'}}
  %0 = named.flatten %x [H, D] into E : !hd -> !flat
  return %0 : !flat
}
func.func private @split(%x: !flat) {
  // expected-warning @below {{into [D, H], but it merges [H, D]}}
  // expected-note @below {{split it}}
  %0 = named.unflatten %x E into [D = 4, H = 4] : !flat -> tensor<4x4xf32>
  return
}

// Each call gets back the history of its own argument.
func.func @calls(%x: !hd, %y: !dh, %z: !flat {named.dims = #named.dims<E>}) {
  %0 = call @merge(%x) : (!hd) -> !flat
  %1 = named.flatten %y [D, H] into E : !dh -> !flat
  %2 = call @twice(%0) : (!flat) -> !flat
  %3 = call @twice(%1) : (!flat) -> !flat
  %4 = call @twice(%z) : (!flat) -> !flat
  %5 = named.unflatten %2 E into [H = 4, D = 4] : !flat -> tensor<4x4xf32>
  %6 = named.unflatten %3 E into [D = 4, H = 4] : !flat -> tensor<4x4xf32>
  %7 = named.unflatten %4 E into [D = 4, H = 4] : !flat -> tensor<4x4xf32>
  // expected-warning @below {{into [D, H], but it merges [H, D]}}
  // expected-note @below {{split it}}
  %8 = named.unflatten %2 E into [D = 4, H = 4] : !flat -> tensor<4x4xf32>
  // expected-note @below {{called from here}}
  call @split(%2) : (!flat) -> ()
  return
}

// -----

!flat = tensor<16xf32, #named.dims<E>>
!hd = tensor<4x4xf32, #named.dims<H, D>>

// The mistake is made from the second trip on.
func.func @loop(%x: !flat, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-warning @below {{'E' at position 0 of [E], which merges [H, D], clashes with 'E' at position 0 of [E], which merges [D, H]}}
  // expected-note @below {{one order}}
  scf.for %i = %c0 to %n step %c1 iter_args(%state = %x) -> !flat {
    // expected-note @below {{which split it}}
    %0 = named.unflatten %state E into [D = 4, H = 4] : !flat -> tensor<4x4xf32>
    // expected-note @below {{which moved it}}
    %1 = named.align_to %0 [H, D] : tensor<4x4xf32> -> !hd
    // expected-note @below {{from this 'named.flatten'}}
    %2 = named.flatten %1 [H, D] into E : !hd -> !flat
    scf.yield %2 : !flat
  }
  return
}

// -----

!field = tensor<?x?xf32, #named.dims<lat, lon>>
!weights = tensor<?xf32, #named.dims<lat>>
!column = tensor<?x1xf32>

// A weighted mean whose weights lack a dimension.
func.func @mean(%x: !field, %w: !weights) {
  // expected-note @below {{operand #0 has that dimension from this 'named.align_to'}}
  %0 = named.align_to %w [lat, lon] : !weights -> !column
  %1 = named.mul %x, %0 : !field, !column -> !field
  %2 = named.sum %1 over [lat, lon] : !field -> tensor<f32>
  // expected-warning @below {{reduces 'lon' at position 1 of operand #0 [lat, lon], which alignment inserted with size 1}}
  // expected-note @below {{'named.expand_as' can broadcast it first}}
  %3 = named.sum %0 over [lat, lon] : !column -> tensor<f32>

  // These are right for any size of 'lon'.
  %4 = named.expand_as %0, %x : !column, !field -> !field
  %5 = named.sum %4 : !field -> tensor<f32>
  %6 = named.sum %0 over [lat] : !column -> tensor<1xf32>
  %7 = named.mean %0 : !column -> tensor<f32>
  %8 = named.max %0 over [lon] : !column -> tensor<?xf32>
  return
}

// -----

!column = tensor<3x1xf32>

func.func @placeholders(%x: tensor<3x5xf32, #named.dims<lat, lon>>, %w: tensor<3xf32, #named.dims<lat>>,
                        %narrow: tensor<3x1xf32, #named.dims<lat, lon>>, %scale: tensor<1xf32>) {
  // expected-note @below {{from this 'named.align_as'}}
  %0 = named.align_as %w, %x : tensor<3xf32, #named.dims<lat>>, tensor<3x5xf32, #named.dims<lat, lon>> -> !column
  %1 = named.mul %0, %scale : !column, tensor<1xf32> -> !column
  %2 = named.sum %1 over [lat] keepdim : !column -> tensor<1x1xf32>
  // expected-warning @below {{reduces 'lon'}}
  // expected-note @below {{broadcast it first}}
  %3 = named.prod %2 : tensor<1x1xf32> -> tensor<f32>

  // Here 'lon' really has size 1.
  %4 = named.mul %0, %narrow : !column, tensor<3x1xf32, #named.dims<lat, lon>> -> !column
  %5 = named.sum %4 : !column -> tensor<f32>
  %6 = named.sum %x over [lon] keepdim : tensor<3x5xf32, #named.dims<lat, lon>> -> !column
  %7 = named.sum %6 : !column -> tensor<f32>
  return
}

// -----

!column = tensor<3x1xf32>

func.func @totals(%w: tensor<3xf32, #named.dims<lat>>, %zero: tensor<f32>) {
  // expected-note @below {{from this 'named.align_to'}}
  %0 = named.align_to %w [lat, lon] : tensor<3xf32, #named.dims<lat>> -> !column
  %1 = named.pad %0, %zero over [lon, lat] before [0, 1] after [0, -1] : !column, tensor<f32> -> !column
  // expected-warning @below {{reduces 'lon'}}
  // expected-note @below {{broadcast it first}}
  %2 = named.einsum %1 by "ij->" : !column -> tensor<f32>

  // An outer product and a maximum are right without expanding.
  %3 = named.rename %0 [lat -> other] : !column -> !column
  %4 = named.einsum %0, %3 by "ik,jk->ij" : !column, !column -> tensor<3x3xf32>
  %5 = named.norm %0 p inf : !column -> tensor<f32>
  return
}
