// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The passes of code generation, by library. lib/Pipelines gives their order.

#ifndef NAMED_CODEGEN_PASSES_TD
#define NAMED_CODEGEN_PASSES_TD

include "mlir/Pass/PassBase.td"

class AnyOpPass<string flag, string brief, list<string> dialects, code contract,
                string anchor = ""> : Pass<"named-" # flag, anchor> {
  let summary = brief;
  let description = contract;
  let dependentDialects = dialects;
}

class ModulePass<string flag, string brief, list<string> dialects, code contract>
    : AnyOpPass<flag, brief, dialects, contract, "::mlir::ModuleOp">;

defvar Affine = "affine::AffineDialect";
defvar Arith = "arith::ArithDialect";
defvar Bufferization = "bufferization::BufferizationDialect";
defvar CF = "cf::ControlFlowDialect";
defvar Func = "func::FuncDialect";
defvar GPU = "gpu::GPUDialect";
defvar Linalg = "linalg::LinalgDialect";
defvar LLVM = "LLVM::LLVMDialect";
defvar Math = "math::MathDialect";
defvar MemRef = "memref::MemRefDialect";
defvar SCF = "scf::SCFDialect";
defvar Tensor = "tensor::TensorDialect";
defvar Vector = "vector::VectorDialect";

//===-- Prepare -----------------------------------------------------------===//

def MarkBoundsPass : ModulePass<"mark-bounds",
    "Mark the ops that need bounds checks", [], [{
  Tags each op that may access memory out of bounds with `check_bounds_as`. Run
  it before `convert-named-to-linalg`, whose own ops are safe.
}]>;

def LowerTosaPass : ModulePass<"lower-tosa", "Lower TOSA to linalg", [], [{
  Expects no names. Marks the new ops for bounds checks, under the name of their
  TOSA op. Fails where `named-check-input` or upstream's conversions do.
}]>;

def CheckBoundsPass : ModulePass<"check-bounds",
    "Insert run-time bounds checks", [], [{
  Guards each marked op by `cf.assert`, ahead of its loops where possible, and
  removes the mark. Fails on a marked op that it cannot check.
}]>;

def CheckInputPass : ModulePass<"check-input", "Reject what cannot be compiled",
    [], [{
  Changes nothing. Fails on external functions, nested modules, reserved symbol
  names, `omp` ops, `vector.print`, and unranked or oversized shapes.
}]>;

def MakeSignlessPass : ModulePass<"make-signless",
    "Make integer types signless", [], [{
  Replaces signed and unsigned integers in all types and dense constants.
}]>;

def DecomposeCompositesPass : ModulePass<"decompose-composites",
    "Decompose linalg's softmax, pack and unpack",
    [Affine, Linalg, Math, Tensor], [{
  Leaves structured ops and reshapes in their place. Fails if one is on buffers,
  or is a softmax of integers.
}]>;

def LowerElementwisePass : ModulePass<"lower-elementwise",
    "Convert elementwise ops on tensors to linalg", [Linalg, Tensor], [{
  A `select` on a scalar condition stays, since its tensors may differ in size.
  Fails on an op that upstream cannot convert.
}]>;

def GuardDivisionsPass : ModulePass<"guard-divisions",
    "Keep integer division from trapping", [Arith, CF], [{
  Asserts that no scalar divisor is zero, and makes `INT_MIN / -1` wrap.
}]>;

def BoundedInlinePass : ModulePass<"bounded-inline",
    "Inline calls within a budget", [], [{
  Inlines private functions into public ones, so that the module grows at most
  linearly. Recursive and `no_inline` functions stay.
}]>;

def SimplifyPass : ModulePass<"simplify",
    "Canonicalize without upstream's unsound patterns",
    [Arith, Tensor, "ub::UBDialect"], [{
  Also folds views of empty tensors, and drops the ops after a lowered assert
  that always fails, which folding may have made invalid. Composes a write into
  a view with the write of that view into its tensor.
}]>;

def TensorCSEPass : ModulePass<"tensor-cse",
    "Eliminate common subexpressions in linear time", [], [{
  Upstream's CSE on each function. It stays linear where many ops differ only in
  the values that their regions capture, as gathers and scans do.
}]>;

//===-- Fusion ------------------------------------------------------------===//

def NormalizeLinalgPass : ModulePass<"normalize-linalg",
    "Bring linalg ops into the form that fusion expects",
    [Affine, Arith, Linalg, Tensor], [{
  Makes each structured op but a fill a `linalg.generic`. On tensors, drops unit
  loops, and gives an op whose destination is an input a new one.
}]>;

def FusePointwisePass : ModulePass<"fuse-pointwise",
    "Fuse pointwise ops into their consumers", [Arith], [{
  Folds transposes, broadcasts and fills into the indexing of each
  `linalg.generic` on tensors. Merges a pointwise op into its only consumer,
  unless an element would be computed twice; cheap masks may be.
}]>;

def PropagateReshapesPass : ModulePass<"propagate-reshapes",
    "Move reshapes out of the way of fusion", [Affine, Arith, Tensor], [{
  Moves a reshape that separates two pointwise ops, or a transpose from its
  consumer, by giving one of the ops more loops.
}]> {
  let options = [
    Option<"expandConsumers", "expand-consumers", "bool", "false",
           "Also expand the consumer of a collapsed transpose">,
  ];
}

def FoldWindowsPass : ModulePass<"fold-windows",
    "Fold im2col copies into contractions", [], [{
  A contraction on tensors that reads a copy of sliding windows reads them from
  the copy's input instead.
}]>;

def GroupAttentionPass : ModulePass<"group-attention",
    "Make the ops of attention adjacent", [], [{
  Moves the ops that lead from one contraction, through a reduction, to another
  next to the second, so that they can share a kernel.
}]>;

def FuseContractionInputsPass : ModulePass<"fuse-contraction-inputs",
    "Fuse cheap pointwise ops into contractions", [Arith], [{
  Merges the producer of an input, such as a ReLU or dequantization, into the
  contraction if its kernel can compute that while packing.
}]>;

def AssignDestinationsPass : ModulePass<"assign-destinations",
    "Choose the tensor that each linalg op writes", [], [{
  A pointwise op overwrites an input that it reads last. Every other op gets a
  `tensor.empty` or fill of its own. Bufferize next: CSE undoes this.
}]> {
  let options = [
    Option<"keepRows", "keep-rows", "bool", "false",
           "Do not overwrite a temporary that a row kernel shrinks">,
  ];
}

//===-- Loops -------------------------------------------------------------===//

def HoistInvariantsPass : ModulePass<"hoist-invariants",
    "Compute once what no trip of a loop changes", [Linalg, Tensor], [{
  Moves views and `linalg.generic` ops on tensors out of `scf.for` and
  `scf.while`, if their sizes are static and moderate and they cannot fail.
}]>;

def WidenSumsPass : ModulePass<"widen-sums",
    "Accumulate long sequential sums in f64", [Arith, Tensor], [{
  Applies to an f32 sum of more than 16 terms on tensors if no kernel can run
  its body, since plain loops add all terms in order.
}]> {
  let options = [
    Option<"kernelsGather", "kernels-gather", "bool", "false",
           "The target's kernels can run `tensor.extract`">,
  ];
}

//===-- Bufferize ---------------------------------------------------------===//

def PrepareBufferizationPass : ModulePass<"prepare-bufferization",
    "Rewrite the tensor ops that bufferize badly", [Arith, Linalg, Tensor], [{
  Turns large splat constants into fills and wide dynamic concatenations into
  insertions, and gives each loop a `tensor.empty` of its own. Has ops compute
  written results in their arguments, and gives the callers of such a function a
  pure copy of it.
}]>;

def BufferizePass : ModulePass<"bufferize",
    "One-shot bufferization in linear time", [Bufferization, MemRef], [{
  Function boundaries get identity layouts. An argument of a public function is
  written only if a result's `named.writes` names it. Fails on an op that cannot
  be bufferized.
}]>;

def CopyStridedViewsPass : ModulePass<"copy-strided-views",
    "Copy strided views that are cast to contiguous", [Arith], [{
  Bufferization casts a view to the identity layout without knowing that it is
  contiguous. Run this directly after it, before those casts fold.
}]>;

def CloneBorrowedResultsPass : ModulePass<"clone-borrowed-results",
    "Return copies of arguments and globals", [Bufferization], [{
  Afterwards no function returns a view of an argument or a global, which spares
  upstream's deallocation a branch for each result. A result with `named.writes`
  is stored in its argument, and dropped.
}]>;

def SplitDeallocsPass : ModulePass<"split-deallocs",
    "Resolve the statically known parts of deallocations", [Arith, MemRef], [{
  Takes out of each `bufferization.dealloc` the buffers that are known to be
  returned or dead, which spares upstream comparing each pair.
}]>;

def FreeEarlyPass : ModulePass<"free-early",
    "Free each buffer after its last use", [], [{
  Moves a `memref.dealloc` of a buffer from the same block up to the last use of
  that buffer or of anything that may alias it.
}]>;

def PinCarriedBuffersPass : ModulePass<"pin-carried-buffers",
    "Keep what a loop carries in buffers from outside of it", [Arith, MemRef, SCF], [{
  Runs before deallocation. Where each trip of an `scf.for` or `scf.while` passes
  on a new buffer of the same sizes, it copies that into one buffer instead.
  Moves the allocations that a branch in a loop yields ahead of that branch.
}]>;

def ForwardCopiesPass : ModulePass<"forward-copies",
    "Compute a loop's outputs in their stacks", [MemRef], [{
  Runs before deallocation. Where a trip copies a temporary of static sizes into
  a row of a new buffer, its linalg ops write that row instead.
}]>;

def HoistAllocationsPass : ModulePass<"hoist-allocations",
    "Allocate a loop's temporaries once", [Arith, MemRef], [{
  Runs after deallocation. Moves each buffer that a sequential loop allocates and
  frees at constant sizes out of it. Those of one size share memory where their
  lives do not overlap.
}]>;

def LowerDynamicSplitsPass : AnyOpPass<"lower-dynamic-splits",
    "Lower expansions into several dynamic dims", [Arith], [{
  Rewrites as `memref.reinterpret_cast` each `memref.expand_shape` on which
  upstream's `expand-strided-metadata` crashes.
}]>;

def CutSliceChainsPass : ModulePass<"cut-slice-chains",
    "Shorten long chains of subviews", [Arith], [{
  Lowers every eighth `memref.subview` of a chain to arithmetic, which keeps the
  affine maps of `expand-strided-metadata` small.
}]>;

def LowerStridedCopiesPass : ModulePass<"lower-strided-copies",
    "Lower strided copies to loops", [Arith, SCF], [{
  Afterwards each `memref.copy` of ranked buffers is a `memcpy`.
}]>;

def PlaceStackBuffersPass : ModulePass<"place-stack-buffers",
    "Hoist stack buffers out of loops", [LLVM], [{
  Moves each static `memref.alloca` that is not yielded to the start of its
  function or thread, and inlines each `memref.alloca_scope`.
}]>;

//===-- CPU ---------------------------------------------------------------===//

def CPUSelectSchedulesPass : ModulePass<"cpu-select-schedules",
    "Choose kernels, tiles and vectors for the CPU", [Linalg], [{
  Attaches `named.cpu.schedule` to each linalg op on buffers that a kernel can
  run, and makes the ops of a kernel adjacent. A size of 0 stands for the
  host's. Fails if a size is out of range.
}]> {
  let options = [
    Option<"vectorBits", "vector-bits", "int64_t", "0",
           "The width of a vector register">,
    Option<"vectorRegisters", "vector-registers", "int64_t", "0",
           "The number of vector registers">,
    Option<"l1Bytes", "l1-bytes", "int64_t", "0",
           "The size of the L1 data cache">,
    Option<"l2Bytes", "l2-bytes", "int64_t", "0", "The size of the L2 cache">,
    Option<"hasFMA", "fma", "bool", "true",
           "Fused multiply-add is an instruction">,
    Option<"hasBF16Dot", "bf16-dot", "bool", "false",
           "Use AVX-512's bf16 dot product">,
    Option<"remarks", "remarks", "bool", "false",
           "Point out each op that is left to plain loops">,
  ];
}

def CPUEmitKernelsPass : ModulePass<"cpu-emit-kernels",
    "Replace scheduled ops by vector kernels",
    [Arith, Func, LLVM, Math, MemRef, SCF, Vector], [{
  A kernel is a function of `scf` and `vector` ops, called from an
  `scf.parallel` if it is worth threads. Fails on an invalid schedule.
}]>;

def CPUSerializeSmallLoopsPass : ModulePass<"cpu-serialize-small-loops",
    "Keep small scans on one thread", [Arith], [{
  Gives each `scf.forall` on buffers around one scalar loop a sequential copy,
  which runs when there is too little work for threads.
}]>;

def CPUApproximateMathPass : ModulePass<"cpu-approximate-math",
    "Compute math functions of vectors inline", [Arith, LLVM, Math, Vector], [{
  Replaces squares and cubes by multiplications, and with `fma` also `exp`,
  `log`, `tanh` and `erf` by polynomials. Scalars keep libm.
}]> {
  let options = [
    Option<"hasFMA", "fma", "bool", "true",
           "Fused multiply-add is an instruction">,
    Option<"hasLdexp", "ldexp", "bool", "false",
           "`ldexp` is a vector instruction, as in AVX-512">,
  ];
}

//===-- NVPTX -------------------------------------------------------------===//

def NVPTXPlaceOnDevicePass : ModulePass<"nvptx-place-on-device",
    "Put all buffers in device memory", [GPU], [{
  Expects bufferized IR, before deallocation adds its lists on the host. Fails
  on a tensor, and on a buffer that is not strided, has a memory space or has
  elements that the device cannot hold.
}]>;

def NVPTXEmitKernelsPass : ModulePass<"nvptx-emit-kernels",
    "Replace linalg ops, scans and parallel loops by launches", [Affine, Arith,
    GPU, Linalg, LLVM, Math, MemRef, SCF, "NVVM::NVVMDialect"], [{
  Builds a `gpu.launch` for each kernel, and warns of work left to one thread.
  Fails on a tensor, an existing launch, a linalg op on host memory or an
  unknown chip.
}]> {
  let options = [
    Option<"chip", "chip", "std::string", "\"sm_80\"",
           "The oldest GPU to run on">,
    Option<"tf32", "tf32", "bool", "false",
           "Round the operands of f32 matmuls to TF32">,
    Option<"multiprocessors", "multiprocessors", "int64_t", "0",
           "Schedule for this many; 0 for the chip's number">,
    Option<"optimize", "optimize", "bool", "true",
           "Fuse and tile; false gives a thread for each result">,
    Option<"remarks", "remarks", "bool", "false",
           "Say which kernel runs each op">,
  ];
}

def NVPTXLowerHostAccessesPass : ModulePass<"nvptx-lower-host-accesses",
    "Reach device memory through the runtime", [Arith, GPU, LLVM], [{
  Turns the host's loads, stores, contiguous copies and globals into runtime
  calls, and drops the memory space. Warns of loops that move single elements,
  and fails on any other access.
}]>;

def NVPTXOutlineKernelsPass : ModulePass<"nvptx-outline-kernels",
    "Outline launches into a GPU module", [Arith, LLVM], [{
  Keeps equal kernels once, and launches them through the runtime. Fails on a
  launch that lacks the form that `named-nvptx-emit-kernels` gives.
}]>;

def NVPTXLowerKernelsPass : ModulePass<"nvptx-lower-kernels",
    "Lower GPU modules to NVVM", [], [{
  Afterwards each `gpu.module` is in the LLVM and NVVM dialects. Fails on an op
  or a float type that the GPU lacks.
}]>;

def NVPTXSerializePass : ModulePass<"nvptx-serialize",
    "Compile GPU modules to PTX", [], [{
  Replaces each lowered `gpu.module` by a `gpu.binary`, with libdevice linked
  in. Fails without libdevice, or if a kernel has too many parameters.
}]> {
  let options = [
    Option<"chip", "chip", "std::string", "\"sm_80\"",
           "The oldest GPU to run on">,
    Option<"toolkit", "toolkit", "std::string", "",
           "The CUDA toolkit that holds libdevice">,
    Option<"bitcode", "bitcode", "bool", "false",
           "Stop at LLVM bitcode, for the emulator">,
  ];
}

//===-- ToLLVM ------------------------------------------------------------===//

def LowerAssertsPass : ModulePass<"lower-asserts",
    "Report failed asserts to the runtime", [Arith, LLVM, SCF], [{
  Turns each `cf.assert` into an `scf.if` around a call that takes the location,
  the message and the compared integers, so no later pass can lose them.
}]>;

def MarkCollectivesPass : ModulePass<"mark-collectives",
    "Tell bufferization that collectives only read", [Bufferization], [{
  Marks the tensor argument of each declaration `@named_rt_KIND.SUFFIX` as read.
  Fails if such a declaration is not a collective on tensors.
}]>;

def AllocateCollectivesPass : ModulePass<"allocate-collectives",
    "Pass collectives their result buffers", [Arith, MemRef], [{
  Allocates each result ahead of the call, so that it is freed as any buffer is.
  Fails if a declaration is not a collective that has just been bufferized.
}]>;

def LowerCollectivesPass : ModulePass<"lower-collectives",
    "Lower collectives to runtime calls", [Arith, LLVM, MemRef], [{
  The calls take addresses, which hide uses of buffers, so run it after
  deallocation and scheduling. Fails unless the results have been allocated.
}]>;

def OutlineLinalgPass : ModulePass<"outline-linalg",
    "Outline the linalg ops of a long program", [Func, MemRef], [{
  In a module with more than 16 linalg ops on buffers, moves each into a
  function, which equal ops share. This bounds LLVM's compile time.
}]>;

def SerializeLoopsPass : ModulePass<"serialize-loops",
    "Lower the parallel loops that get no threads", [], [{
  Turns `scf.parallel` into `scf.for`. With `threads`, keeps each outermost loop
  that has no reduction, collective or recursion.
}]> {
  let options = [
    Option<"keepThreads", "threads", "bool", "false",
           "Keep the loops that may run on threads">,
  ];
}

def SetTeamSizePass : ModulePass<"set-team-size",
    "Take thread counts from the runtime", [LLVM], [{
  Sets `num_threads` of each `omp.parallel` to a call of the runtime.
}]>;

def EmitEntryPointsPass : ModulePass<"emit-entry-points",
    "Wrap public functions in the entry ABI", [LLVM], [{
  Each public `@f` gets an `@f_named_entry` that returns a status. All other
  functions become internal, under names that libc cannot have. Fails if a
  public one takes or returns other than numbers and contiguous buffers of them.
}]>;

def SplitFunctionsPass : ModulePass<"split-functions",
    "Split long host functions", [LLVM], [{
  Moves the ops of a block with more than 128 calls, allocations and branches
  into functions of bounded length. Run it after `named-emit-entry-points`.
}]>;

def ExpandClassTestsPass : ModulePass<"expand-class-tests",
    "Expand floating-point class tests", [Arith], [{
  On scalars and vectors, turns `isinf` and `isnormal` into comparisons and
  bf16's `copysign` into masks. Run it before floats are widened, which makes
  subnormals normal.
}]>;

def LowerMathWithoutIntrinsicsPass : ModulePass<"lower-math-without-intrinsics",
    "Call libm where LLVM has no accurate intrinsic",
    [Arith, Func, LLVM, Vector], [{
  Lowers `erf`, `expm1`, `log1p` and the like, and expands `clampf`. Fails if
  one is on tensors or on a type that libm lacks.
}]>;

def LowerHeapBuffersPass : ModulePass<"lower-heap-buffers",
    "Allocate and free through the runtime", [LLVM], [{
  Lowers `memref.alloc` and `memref.dealloc`, with a check that the size does
  not overflow. Fails on a layout, a memory space or an alignment over 64.
}]>;

def CheckLoweredPass : AnyOpPass<"check-lowered",
    "Reject ops that were not lowered", [], [{
  Changes nothing. Fails on the first op, other than a `gpu.binary`, that is
  outside the LLVM, NVVM and OpenMP dialects.
}]>;

def WidenBooleansPass : AnyOpPass<"widen-booleans",
    "Load and store i1 as a byte", [], [{
  Applies to the LLVM dialect. Any byte but 0 is true, as in NumPy.
}]>;

def PropagateFailuresPass : ModulePass<"propagate-failures",
    "Return early after a failure", [], [{
  In the LLVM dialect, tests for a run-time error after each call that can fail,
  and checks the stack before nested calls. Fails if such a call is in a region
  other than a function's or an OpenMP loop's.
}]>;

#endif // NAMED_CODEGEN_PASSES_TD
