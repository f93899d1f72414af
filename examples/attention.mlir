// Multi-head self-attention, for any batch size and sequence length.
//
// Only the arguments and the result have names in their types. The compiler
// infers the rest, and --named-infer shows them.

!tokens = tensor<?x?x256xf32, #named.dims<batch, seq, embed>>
!input_weight = tensor<256x256xf32, #named.dims<embed, hidden>>
!output_weight = tensor<256x256xf32, #named.dims<hidden, embed>>

!flat = tensor<?x?x256xf32>
!heads = tensor<?x?x8x32xf32>
!scores = tensor<?x?x8x?xf32>

func.func private @project(%x: !tokens, %w: !input_weight) -> !heads {
  %flat = named.matmul %x, %w : !tokens, !input_weight -> !flat
  %heads = named.unflatten %flat hidden into [head = 8, depth = -1] : !flat -> !heads
  return %heads : !heads
}

func.func @main(%x: !tokens, %wq: !input_weight, %wk: !input_weight,
                %wv: !input_weight, %wo: !output_weight) -> !tokens {
  // Queries and keys both run along the sequence, so one needs another name.
  %q = call @project(%x, %wq) : (!tokens, !input_weight) -> !heads
  %k = call @project(%x, %wk) : (!tokens, !input_weight) -> !heads
  %v = call @project(%x, %wv) : (!tokens, !input_weight) -> !heads
  %keys = named.rename %k [seq -> key] : !heads -> !heads
  %values = named.rename %v [seq -> key] : !heads -> !heads

  // 1 / sqrt(depth)
  %scale = named.full 0.17677669529663687 : tensor<f32>
  %dots = named.contract %q, %keys over [depth] : !heads, !heads -> !scores
  %scores = named.mul %dots, %scale : !scores, tensor<f32> -> !scores
  %weights = named.softmax %scores over [key] : !scores -> !scores
  %mixed = named.contract %weights, %values over [key] : !scores, !heads -> !heads

  %joined = named.flatten %mixed [head, depth] into hidden : !heads -> !flat
  %result = named.matmul %joined, %wo : !flat, !output_weight -> !tokens
  return %result : !tokens
}
