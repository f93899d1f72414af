// RUN: named-opt %s -split-input-file -verify-diagnostics

!chances = tensor<3xf64, #named.dims<P>>

// expected-note @below {{defined here with dimensions [P]}}
func.func @linspace_vector_bounds(%chances: !chances) {
  // expected-error @below {{a bound must have rank 0}}
  %0 = named.linspace %chances, %chances : !chances, !chances -> tensor<2xf32>
  return
}

// -----

func.func @eye_result_rank() {
  // expected-error @below {{gives a result of rank 2, but its type has 1}}
  %0 = named.eye : tensor<2xf32>
  return
}

// -----

func.func @arange_missing_start() {
  // expected-error @below {{which is 1, but has 0}}
  %0 = named.arange from ? : tensor<2xf32>
  return
}

// -----

func.func @zeros_missing_size() {
  // expected-error @below {{which is 1, but has 0}}
  %0 = named.zeros : tensor<?xf32>
  return
}

// -----

func.func @zeros_size_overflows() {
  // expected-error @below {{number of elements overflows}}
  %0 = named.zeros : tensor<4294967296x4294967296xf32>
  return
}

// -----

func.func @zeros_element_type() {
  // expected-error @below {{must be ranked tensor of}}
  %0 = named.zeros : tensor<2xf8E5M2>
  return
}

// -----

func.func @full_too_large_for_ui8() {
  // expected-error @below {{the value 256, which does not fit}}
  %0 = named.full 256 : tensor<ui8>
  return
}

// -----

func.func @full_negative_for_ui8() {
  // expected-error @below {{does not fit}}
  %0 = named.full -1 : tensor<ui8>
  return
}

// -----

func.func @full_too_large_for_i8() {
  // expected-error @below {{does not fit}}
  %0 = named.full 128 : tensor<i8>
  return
}

// -----

func.func @full_fraction_for_integers() {
  // expected-error @below {{needs an integer value}}
  %0 = named.full 1.5 : tensor<i32>
  return
}

// -----

func.func @full_value_overflows() {
  // expected-error @below {{integer value too large}}
  %0 = named.full 9223372036854775808 : tensor<i64>
  return
}

// -----

func.func @randperm_matrix() {
  // expected-error @below {{gives a result of rank 1, but its type has 2}}
  %0 = named.randperm seed 0 : tensor<2x2xi64>
  return
}
