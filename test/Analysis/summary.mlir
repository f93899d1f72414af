// RUN: named-opt %s --allow-unregistered-dialect --named-verify=summary --verify-diagnostics -o /dev/null

!t = tensor<4x4xf32>

// expected-remark @below {{@followed: followed 100% of the dimensions (6 of 6)}}
func.func @followed(%x: !t {named.dims = #named.dims<N, C>}) -> !t {
  %0 = "stablehlo.reshape"(%x) : (!t) -> tensor<2x8xf32>
  %1 = "stablehlo.reshape"(%0) : (tensor<2x8xf32>) -> !t
  return %1 : !t
}

// A private function counts for its callers.
func.func private @opaque(%x: !t) -> !t {
  // expected-note @below {{'my.op' loses names here}}
  %0 = "my.op"(%x) : (!t) -> !t
  return %0 : !t
}

// expected-remark @below {{@lost: followed 50% of the dimensions (4 of 8); lost names at 'my.op'}}
func.func @lost(%x: !t {named.dims = #named.dims<N, C>}) -> !t {
  %0 = call @opaque(%x) : (!t) -> !t
  return %0 : !t
}
