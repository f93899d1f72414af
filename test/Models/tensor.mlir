// RUN: named-opt %s --allow-unregistered-dialect --named-verify=remarks --verify-diagnostics=only-expected
// RUN: %python -m Support.foreign %s

!t = tensor<4x1x6xf32>

func.func @slices(%x: !t {named.dims = #named.dims<N, U, C>}, %blank: !t, %i: index, %zero: f32) {
  // expected-remark @below {{[N, U, C]}}
  %0 = tensor.extract_slice %x[1, 0, 0] [2, 1, %i] [1, 1, 2] : !t to tensor<2x1x?xf32>
  // expected-remark @below {{[C]}}
  %1 = tensor.extract_slice %x[%i, 0, 0] [1, 1, 6] [1, 1, 1] : !t to tensor<6xf32>
  // Either size 1 may be the one that is left.
  // expected-remark @below {{[*, C]}}
  %2 = tensor.extract_slice %x[%i, 0, 0] [1, 1, 6] [1, 1, 1] : !t to tensor<1x6xf32>
  // expected-remark @below {{[*, *, C]}}
  %3 = tensor.insert_slice %1 into %blank[0, 0, 0] [1, 1, 6] [1, 1, 1] : tensor<6xf32> into !t
  // expected-remark @below {{[N, U, C]}}
  %4 = tensor.insert %zero into %x[%i, %i, %i] : !t
  // expected-remark @below {{[N, U, C]}}
  %5 = tensor.pad %x low[1, 0, 0] high[0, 0, 2] {
  ^bb0(%a: index, %b: index, %c: index):
    tensor.yield %zero : f32
  } : !t to tensor<5x1x8xf32>
  // expected-remark @below {{[N, U, C]}}
  %6 = tensor.concat dim(2) %blank, %x : (!t, !t) -> tensor<4x1x12xf32>
  // expected-remark @below {{[N, U, C]}}
  %7 = tensor.cast %x : !t to tensor<?x?x?xf32>
  // expected-remark @below {{[N, U, C]}}
  %8 = tensor.bitcast %x : !t to tensor<4x1x6xi32>
  return
}

func.func @reshapes(%x: !t {named.dims = #named.dims<N, U, C>}, %shape: tensor<3xindex>) {
  // expected-remark @below {{[N, C]}}
  %0 = tensor.collapse_shape %x [[0, 1], [2]] : !t into tensor<4x6xf32>
  // expected-remark @below {{[(N C)]}}
  %1 = tensor.collapse_shape %0 [[0, 1]] : tensor<4x6xf32> into tensor<24xf32>
  // expected-remark @below {{[*, N, C.0, C.1]}}
  %2 = tensor.expand_shape %0 [[0, 1], [2, 3]] output_shape [1, 4, 2, 3] : tensor<4x6xf32> into tensor<1x4x2x3xf32>
  // expected-remark @below {{[N.0, N.1, C]}}
  %3 = tensor.reshape %0(%shape) : (tensor<4x6xf32>, tensor<3xindex>) -> tensor<2x2x6xf32>
  return
}

func.func @points(%table: tensor<9x4xf32> {named.dims = #named.dims<V, E>},
                  %tokens: tensor<2x3x1xindex> {named.dims = #named.dims<B, T, *>}) {
  // expected-remark @below {{[B, T, E]}}
  %0 = tensor.gather %table[%tokens] gather_dims([0]) : (tensor<9x4xf32>, tensor<2x3x1xindex>) -> tensor<2x3x4xf32>
  // expected-remark @below {{[B, T, V, E]}}
  %1 = tensor.gather %table[%tokens] gather_dims([0]) : (tensor<9x4xf32>, tensor<2x3x1xindex>) -> tensor<2x3x1x4xf32>
  // expected-remark @below {{[V, E]}}
  %2 = tensor.scatter %0 into %table[%tokens] scatter_dims([0]) unique : (tensor<2x3x4xf32>, tensor<9x4xf32>, tensor<2x3x1xindex>) -> tensor<9x4xf32>
  return
}

func.func @written() {
  // expected-remark @below {{[N, C]}}
  %0 = tensor.empty() : tensor<2x3xf32, #named.dims<N, C>>
  return
}

func.func @tiled(%x: tensor<4x6xf32> {named.dims = #named.dims<N, C>}) -> tensor<4x6xf32> {
  %init = tensor.empty() : tensor<4x6xf32>
  // expected-remark @below {{[N, C]}}
  %0 = scf.forall (%i) in (4) shared_outs(%out = %init) -> tensor<4x6xf32> {
    %row = tensor.extract_slice %x[%i, 0] [1, 6] [1, 1] : tensor<4x6xf32> to tensor<1x6xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %row into %out[%i, 0] [1, 6] [1, 1] : tensor<1x6xf32> into tensor<4x6xf32>
    }
  }
  return %0 : tensor<4x6xf32>
}

func.func @accumulated(%x: tensor<4x6xf32> {named.dims = #named.dims<N, C>}, %n: index) -> tensor<4x6xf32> {
  %c1 = arith.constant 1 : index
  %init = tensor.empty() : tensor<4x6xf32>
  // expected-remark @below {{[*, C]}}
  %0 = scf.for %i = %c1 to %n step %c1 iter_args(%out = %init) -> tensor<4x6xf32> {
    %row = tensor.extract_slice %x[%i, 0] [1, 6] [1, 1] : tensor<4x6xf32> to tensor<6xf32>
    %next = tensor.insert_slice %row into %out[%i, 0] [1, 6] [1, 1] : tensor<6xf32> into tensor<4x6xf32>
    scf.yield %next : tensor<4x6xf32>
  }
  return %0 : tensor<4x6xf32>
}

func.func private @halve(%x: tensor<4x6xf32>, %again: i1) -> tensor<4x6xf32> {
  cf.cond_br %again, ^deeper, ^done(%x : tensor<4x6xf32>)
^deeper:
  %root = math.sqrt %x : tensor<4x6xf32>
  %0 = call @halve(%root, %again) : (tensor<4x6xf32>, i1) -> tensor<4x6xf32>
  cf.br ^done(%0 : tensor<4x6xf32>)
^done(%result: tensor<4x6xf32>):
  return %result : tensor<4x6xf32>
}

func.func @recursion(%x: tensor<4x6xf32> {named.dims = #named.dims<N, C>}, %again: i1) {
  // expected-remark @below {{[N, C]}}
  %0 = call @halve(%x, %again) : (tensor<4x6xf32>, i1) -> tensor<4x6xf32>
  return
}

func.func @rows(%x: tensor<4x6xf32> {named.dims = #named.dims<N, C>}) {
  %init = tensor.empty() : tensor<4x6xf32>
  // expected-remark @below {{[*, C]}}
  %0 = scf.forall (%i) in (4) shared_outs(%out = %init) -> tensor<4x6xf32> {
    %row = tensor.extract_slice %x[%i, 0] [1, 6] [1, 1] : tensor<4x6xf32> to tensor<6xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %row into %out[%i, 0] [1, 6] [1, 1] : tensor<6xf32> into tensor<4x6xf32>
    }
  }
  return
}

func.func @few_trips(%x: tensor<4xf32> {named.dims = #named.dims<C>}) {
  // expected-remark @below {{[C]}}
  %0 = affine.for %i = 0 to 0 iter_args(%a = %x) -> tensor<4xf32> {
    %e = math.exp %a : tensor<4xf32>
    affine.yield %e : tensor<4xf32>
  }
  %1 = affine.for %i = 0 to 1 iter_args(%a = %x) -> tensor<4xf32> {
    %e = tensor.empty() : tensor<4xf32>
    affine.yield %e : tensor<4xf32>
  }
  return
}

async.func @wrapped_result(%x: tensor<4xf32> {named.dims = #named.dims<C>}) -> !async.value<tensor<4xf32>> {
  // expected-remark @below {{[C]}}
  %0 = math.exp %x : tensor<4xf32>
  async.return %0 : tensor<4xf32>
}

func.func @dead_cycle() {
  return
^unreachable:
  %0 = tensor.cast %1 : tensor<?xf32> to tensor<4xf32>
  %1 = tensor.cast %0 : tensor<4xf32> to tensor<?xf32>
  return
}
