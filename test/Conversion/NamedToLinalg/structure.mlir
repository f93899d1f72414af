// RUN: named-opt %s --convert-named-to-linalg > %t
// RUN: FileCheck %s --implicit-check-not=named.dims --implicit-check-not=cf.assert < %t
// RUN: mlir-opt %t -o /dev/null

// CHECK-DAG: #[[ALL:.*]] = affine_map<(d0, d1) -> (d0, d1)>
// CHECK-DAG: #[[BROADCAST:.*]] = affine_map<(d0, d1) -> (d0, 0)>
// CHECK-DAG: #[[ROW:.*]] = affine_map<(d0, d1) -> (d0)>

!nc = tensor<2x3xf32, #named.dims<N, C>>
!column = tensor<2x1xf32, #named.dims<N, C>>

// CHECK-LABEL: @broadcast
// CHECK: linalg.generic {indexing_maps = [#[[ALL]], #[[BROADCAST]], #[[ALL]]]
func.func @broadcast(%x: !nc, %y: !column) -> !nc {
  %0 = named.add %x, %y : !nc, !column -> !nc
  return %0 : !nc
}

// The size-1 dimension between the two ops never exists.
// CHECK-LABEL: @keepdim
// CHECK-NOT: tensor.expand_shape
// CHECK: iterator_types = ["parallel", "reduction"]
// CHECK-NOT: tensor.expand_shape
// CHECK: linalg.generic {indexing_maps = [#[[ALL]], #[[ROW]], #[[ALL]]]
func.func @keepdim(%x: !nc) -> !nc {
  %0 = named.sum %x over [C] keepdim : !nc -> !column
  %1 = named.div %x, %0 : !nc, !column -> !nc
  return %1 : !nc
}

// CHECK-LABEL: @views
// CHECK-NEXT: tensor.collapse_shape %arg0
// CHECK-NEXT: tensor.extract_slice %{{.*}}[1] [3] [2]
// CHECK-NEXT: return
func.func @views(%x: !nc) -> tensor<3xf32> {
  %0 = named.rename %x [A, B] : !nc -> tensor<2x3xf32>
  %1 = named.flatten %0 [A, B] into F : tensor<2x3xf32> -> tensor<6xf32>
  %2 = named.slice %1 F from 1 step 2 : tensor<6xf32> -> tensor<3xf32>
  return %2 : tensor<3xf32>
}

!d = tensor<?xf32, #named.dims<N>>

// Two checks at the entry imply the other equalities.
// CHECK-LABEL: @checked_once_at_entry
// CHECK-NOT: linalg
// CHECK: cf.assert %{{.*}}, "'named.add' op needs equal sizes for dimension 'N' of operand #0 and dimension 'N' of operand #1"
// CHECK-NOT: linalg
// CHECK: cf.assert %{{.*}}, "'named.mul' op needs equal sizes
// CHECK: linalg.generic
func.func @checked_once_at_entry(%x: !d, %y: !d, %z: !d) -> !d {
  %0 = named.exp %x : !d -> !d
  %1 = named.add %0, %y : !d, !d -> !d
  %2 = named.mul %1, %z : !d, !d -> !d
  %3 = named.sub %y, %z : !d, !d -> !d
  %4 = named.div %3, %2 : !d, !d -> !d
  return %4 : !d
}

// A check stays in its branch, and proves nothing outside it.
// CHECK-LABEL: @checked_where_needed
// CHECK: scf.if
// CHECK: cf.assert %{{.*}}, "'named.add' op
// CHECK: } else {
// CHECK: cf.assert %{{.*}}, "'named.mul' op
func.func @checked_where_needed(%c: i1, %x: !d, %y: !d) -> !d {
  %0 = scf.if %c -> !d {
    %1 = named.add %x, %y : !d, !d -> !d
    scf.yield %1 : !d
  } else {
    %1 = named.mul %x, %y : !d, !d -> !d
    scf.yield %1 : !d
  }
  return %0 : !d
}

// CHECK-LABEL: @cast_is_checked
// CHECK: cf.assert %{{.*}}, "'tensor.cast' op needs dimension 'N' of operand #0 to have the size that the result type gives"
func.func @cast_is_checked(%x: !d) -> tensor<3xf32> {
  %0 = tensor.cast %x : !d to tensor<3xf32>
  return %0 : tensor<3xf32>
}

// CHECK-LABEL: @shared_by_two_namings
// CHECK: cf.assert %{{.*}}, "{{.*}} dimension 'N/B' of operand #0
func.func private @shared_by_two_namings(%x: tensor<?xf32>, %y: tensor<?xf32>) {
  %0 = named.add %x, %y : tensor<?xf32>, tensor<?xf32> -> tensor<?xf32>
  return
}

func.func @caller(%n: tensor<?xf32> {named.dims = #named.dims<N>}, %b: tensor<?xf32> {named.dims = #named.dims<B>}) {
  call @shared_by_two_namings(%n, %n) : (tensor<?xf32>, tensor<?xf32>) -> ()
  call @shared_by_two_namings(%b, %b) : (tensor<?xf32>, tensor<?xf32>) -> ()
  return
}
