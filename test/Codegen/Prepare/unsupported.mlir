// RUN: named-opt %s --named-to-cpu="optimize=false" --split-input-file --verify-diagnostics

// expected-error @below {{cannot compile function 'elsewhere', which has no body}}
func.func private @elsewhere()
func.func @external_callee() {
  func.call @elsewhere() : () -> ()
  return
}

// -----

func.func @unranked(%x: tensor<2xf32>) -> index {
  // expected-error @below {{cannot compile the unranked type 'tensor<*xf32>'}}
  %y = tensor.cast %x : tensor<2xf32> to tensor<*xf32>
  %rank = tensor.rank %y : tensor<*xf32>
  return %rank : index
}

// -----

// expected-error @below {{the size in bytes of 'tensor<2147483648x2147483648xf32>' overflows}}
func.func @overflow(%x: tensor<2147483648x2147483648xf32>) {
  return
}

// -----

// expected-error @below {{the symbol name "named_rt_fail" is reserved}}
func.func @named_rt_fail() {
  return
}

// -----

func.func @beside_a_module() {
  return
}
// expected-error @below {{cannot compile a nested module}}
module {
}

// -----

// expected-error @below {{a public function cannot take or return 'vector<4xf32>'}}
func.func @vector_argument(%x: vector<4xf32>) {
  return
}

// -----

func.func @no_lowering() -> index {
  // expected-error @below {{cannot compile 'gpu.lane_id' of type '() -> index'}}
  %id = gpu.lane_id
  return %id : index
}

// -----

func.func @no_bufferization(%x: tensor<2xi32>) -> tensor<2xf32> {
  // expected-error @below {{op was not bufferized}}
  %y = tensor.bitcast %x : tensor<2xi32> to tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

func.func @print(%x: f32) {
  // expected-error @below {{cannot compile 'vector.print'}}
  vector.print %x : f32
  return
}

// -----

func.func @openmp() {
  // expected-error @below {{cannot compile 'omp.barrier'; use 'scf.forall'}}
  omp.barrier
  return
}

// -----

// Only the forms that the lowering of a collective gives are the runtime's.
// expected-error @below {{the symbol name "named_rt_all_reduce.0" is reserved}}
func.func private @named_rt_all_reduce.0(tensor<2xi8>) -> tensor<2xi8>
    attributes {by = "sum", element = "f64"}

func.func @main(%x: tensor<2xi8>) -> tensor<2xi8> {
  %y = call @named_rt_all_reduce.0(%x) : (tensor<2xi8>) -> tensor<2xi8>
  return %y : tensor<2xi8>
}
