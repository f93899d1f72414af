!x = tensor<?x8x4xf32>
!angle = tensor<8x4xf32>

module attributes {named.schemas = [
  "my::rope(Tensor<..., $t, d> x, Tensor<$t, d> angle) -> Tensor<..., $t, d>",
  "my::scale.out(Tensor<...> x, float by=2, *, Tensor(a!)<...> out) -> Tensor(a!)"
]} {
  func.func private @my.scale.out(!x, f32, !x) -> !x
  func.func private @pool(!x) -> tensor<?x8xf32>
      attributes {named.schema = "pool(Float(*, 8, 4)<..., $dim> x, Dimname dim) -> Tensor<...>"}

  func.func @main(%x: !x {named.dims = #named.dims<batch, seq, d>}, %angle: !angle,
                  %by: f32, %out: !x) -> tensor<?xf32> {
    %0 = "my.rope"(%x, %angle) : (!x, !angle) -> !x
    %1 = call @my.scale.out(%0, %by, %out) : (!x, f32, !x) -> !x
    %2 = call @pool(%1) {dim = "d"} : (!x) -> tensor<?x8xf32>
    %3 = named.sum %2 over [seq] : tensor<?x8xf32> -> tensor<?xf32>
    return %3 : tensor<?xf32>
  }
}
