// Where a finding is shown, how often, and with which repair.
// RUN: not named-opt %s --allow-unregistered-dialect --named-verify --mlir-print-op-on-diagnostic=false -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=error: --implicit-check-not=warning: --implicit-check-not=unknown \
// RUN:       --implicit-check-not=transposing --implicit-check-not=named.rename

!t = tensor<4x4xf32>
#framework = loc("/env/site-packages/flax/linen/linear.py":10:4 to :30)
#layer = loc("Layer"("model.py":20:8 to 21:12))
#main = loc("main.py":30:0 to :9)

// CHECK: model.py:20:8: error: 'stablehlo.add' op matches 'N' at position 0 of operand #0 [N, C] with 'C'
// CHECK: linear.py:10:4: note: in the framework, at this line
// CHECK: main.py:30:0: note: called from here
// CHECK: note: 'N' comes from argument #0 of @frames, params['x']
// CHECK: model.py:19:2: note: operand #1 has that dimension from this 'stablehlo.transpose', which moved it (in jax/lax.py:1:0, under flax/attention.py:2:0)
// CHECK: note: transposing operand #1 by [1, 0], to [N, C], makes the names fit
func.func @frames(%x: !t {named.dims = #named.dims<N, C>} loc("params['x']")) {
  %0 = "stablehlo.transpose"(%x) {permutation = array<i64: 1, 0>} : (!t) -> !t loc(callsite("jax/lax.py":1:0 at callsite("flax/attention.py":2:0 at "model.py":19:2 to :5)))
  %1 = "stablehlo.add"(%x, %0) : (!t, !t) -> !t loc("add"(callsite(#framework at callsite(#layer at #main))))
  // What follows from it is not reported.
  %2 = "stablehlo.multiply"(%0, %x) : (!t, !t) -> !t loc("model.py":22:0)
  return
}

// One line in two layers is one mistake. No transpose mends it.
// CHECK: block.py:5:0: error: {{.*}} matches 'A' {{.*}} with 'B'
// CHECK: block.py:6:0: error: {{.*}} matches 'E' {{.*}} with 'F'
func.func @layers(%a: !t {named.dims = #named.dims<*, A>}, %b: !t {named.dims = #named.dims<*, B>},
                  %c: !t {named.dims = #named.dims<*, C>}, %d: !t {named.dims = #named.dims<*, D>},
                  %e: !t {named.dims = #named.dims<M, E>}, %f: !t {named.dims = #named.dims<M, F>}) {
  %0 = "stablehlo.add"(%a, %b) : (!t, !t) -> !t loc(callsite("block.py":5:0 at "main.py":1:0))
  %1 = "stablehlo.add"(%c, %d) : (!t, !t) -> !t loc(callsite("block.py":5:0 at "main.py":2:0))
  %2 = "stablehlo.add"(%e, %f) : (!t, !t) -> !t loc("block.py":6:0)
  return
}

// The transpose that fits the names would not fit the sizes.
!u = tensor<4x8xf32>
// CHECK: sizes.py:1:0: error:
func.func @sizes(%x: !u {named.dims = #named.dims<H, W>}, %y: !u {named.dims = #named.dims<W, H>}) {
  %0 = "stablehlo.add"(%x, %y) : (!u, !u) -> !u loc("sizes.py":1:0)
  return
}
