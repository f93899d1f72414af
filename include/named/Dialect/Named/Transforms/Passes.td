// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The passes that check, write and remove names, and that transform by name.

#ifndef NAMED_DIALECT_NAMED_TRANSFORMS_PASSES_TD
#define NAMED_DIALECT_NAMED_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

// A pass that runs the name analysis first.
class Named_CheckingPass<string argument, list<Option> more = []>
    : Pass<argument, "::mlir::ModuleOp"> {
  let options = [
    Option<"strict", "strict", "bool", /*default=*/"false",
           "Check in strict mode">,
    ListOption<"schemas", "schemas", "std::string",
               "Files with operator schemas">,
  ] # more;
}

def NamedVerifyPass : Named_CheckingPass<"named-verify", [
    Option<"remarks", "remarks", "bool", /*default=*/"false",
           "Report the names of each value">,
    Option<"summary", "summary", "bool", /*default=*/"false",
           "Report how far names reach in each public function">,
    ListOption<"independent", "independent", "std::string",
               "Names whose points never meet">,
    Option<"fatalWarnings", "fatal-warnings", "bool", /*default=*/"false",
           "Make every warning an error">,
    ListOption<"disable", "disable", "std::string",
               "Warnings to turn off, by name">]> {
  let summary = "Check the dimension names of a whole module";
  let description = [{
    Follows names through ops, reshapes, branches, loops and calls, reports each
    mistake once, and changes nothing. [Axis inference](../checker/inference.md)
    describes the warnings, by the names that `disable` takes.

    [Strict mode](../checker/rules.md#strict-mode) (`--named-verify=strict`)
    makes every warning an error, as `fatal-warnings` does. It also rejects a
    named operand of an op that has no rule, and at `named` ops a named dimension
    that is matched with an unnamed one.

    `remarks` gives the names of each value, even if there are mistakes. `summary`
    gives, for each public function, the share of dimensions that names reach, and
    the ops where they are lost. `independent=batch` declares that the points of
    `batch` never meet; a name that the module lacks is an error.
  }];
}

def NamedInferPass : Named_CheckingPass<"named-infer"> {
  let summary = "Write the inferred dimension names into the types";
  let description = [{
    Checks names first, as `named-verify` does. Writes a name wherever a type can
    say it and the program keeps its meaning, so not for a merged dimension, nor
    for one that a tensor has twice. Adds a `tensor.cast` where an op demands
    another type than its operand now has. Leaves alone other encodings, arguments
    and results that have a `named.dims` attribute, functions whose callers pass
    different names, and ops whose verifier takes no names.
  }];
  let dependentDialects = ["::mlir::tensor::TensorDialect"];
}

def NamedErasePass : Named_CheckingPass<"named-erase"> {
  let summary = "Replace dimension names by positions";
  let description = [{
    Checks names first, as `named-verify` does. Afterwards every `named` op
    refers to positions: `align_to` and `align_as` have become `permute`,
    `contract` has become `tensordot`, and `rename`, `refine_names` and casts
    between namings are gone, as are all `#named.dims` encodings and
    `named.dims` attributes. Other encodings are kept. A function is cloned only
    where its callers' names lead to different positions.
  }];
  let dependentDialects = ["::mlir::tensor::TensorDialect"];
}

def NamedDecomposePass : Named_CheckingPass<"named-decompose"> {
  let summary = "Replace composite ops by core ops";
  let description = [{
    A *composite* op is defined by its decomposition into *core* ops, which are
    all the others. A backend needs to lower only core ops, and
    `convert-named-to-linalg` uses the same decompositions.

    The composite ops are `addcdiv`, `addcmul`, `batch_norm`, `conv_transpose`,
    `deg2rad`, `embedding_bag`, `fold`, `frac`, `grid_sample`, `group_norm`,
    `index_select`, `layer_norm`, `leaky_relu`, `linspace`, `masked_fill`,
    `masked_scatter`, `mean`, `mse_loss`, `multinomial`, `nan_to_num`, `nansum`,
    `nonzero`, `norm`, `pad_edges`, `pdist`, `rad2deg`, `randperm`,
    `reciprocal`, `repeat`, `repeat_interleave`, `resample`, `rms_norm`,
    `square`, `stack`, `std`, `tanhshrink`, `threshold` and `var`.

    Checks names first, as `named-verify` does. Afterwards no composite op
    remains, in any region. Function types and the names of results are kept, and a
    strict program stays strict. The new ops write their names, so a function that
    reaches a composite op is cloned where its callers pass different names.
    Their locations hold the name of the composite op, which the message of a
    failed run-time check then gives.
  }];
  let dependentDialects = ["::mlir::named::NamedDialect",
                           "::mlir::tensor::TensorDialect"];
}

// A pass that makes a new function of another.
class Named_FunctionPass<string argument, list<Option> more>
    : Named_CheckingPass<argument, [
        Option<"function", "func", "std::string", /*default=*/"",
               "The function; by default 'main', or the only public one">,
        Option<"newName", "as", "std::string", /*default=*/"",
               "Keep the function, and add the new one under this name">,
      ] # more> {
  let dependentDialects = ["::mlir::named::NamedDialect",
                           "::mlir::tensor::TensorDialect"];
}

def NamedGradPass : Named_FunctionPass<"named-grad", [
    ListOption<"argnums", "argnums", "unsigned",
               "The arguments to differentiate by; by default the first">,
    Option<"value", "value", "bool", /*default=*/"false",
           "Return the function's own results before the gradients">,
    Option<"vjp", "vjp", "bool", /*default=*/"false",
           "Take the gradient of each float result as a further argument">]> {
  let summary = "Differentiate a function in reverse mode";
  let description = [{
    The new function returns the gradient of the first result, a float tensor of
    rank 0, for each argument in `argnums`. Each has the names and sizes of its
    argument. Calls are inlined. Fails at an op that the result depends on and
    that has no derivative. Of other dialects' ops, `scf.for` and `scf.if` have
    one.
  }];
}

def NamedVmapPass : Named_FunctionPass<"named-vmap", [
    Option<"dim", "dim", "std::string", /*default=*/"",
           "The name of the new dimension">,
    ListOption<"argnums", "argnums", "unsigned",
               "The arguments that get it; by default all tensors">,
    ListOption<"positions", "at", "int",
               "Its position in each of them; by default the first">,
    Option<"size", "size", "int64_t", /*default=*/"-1",
           "Its size; by default dynamic">]> {
  let summary = "Run a function for one example over a further dimension";
  let description = [{
    Each op becomes a batched op, and positions keep their meaning. All tensor
    results get the dimension first. If the function uses the name itself, the
    new dimension is unnamed inside. Random ops draw for each example.
    Each example takes its own way through an `scf.if` or `scf.while`. Calls are
    inlined. Fails at any other op of another dialect that depends on the
    example, apart from `scf.for` and those that compute a test, and where a size
    would.
  }];
}

def NamedShardPass : Named_FunctionPass<"named-shard", [
    Option<"dim", "dim", "std::string", /*default=*/"",
           "The name of the dimension to split">,
    Option<"ranks", "ranks", "unsigned", /*default=*/"0",
           "The number of ranks, which makes even parts static; by default any">,
    Option<"parts", "parts", "bool", /*default=*/"false",
           "Take and return this rank's part of tensors with the dimension">,
    Option<"report", "report", "bool", /*default=*/"false",
           "Give the bytes that each collective moves as a remark">]> {
  let summary = "Split a dimension among the ranks of a job";
  let description = [{
    Each rank runs the new function, and computes only its part of the tensors
    that have the dimension. A `named.all_reduce` follows where it is reduced,
    and a `named.all_gather` comes before an op that needs it whole. Without
    `parts`, all ranks pass the same arguments and get the same results. With
    it, an `index` argument follows for the whole size of each part whose
    dimension is dynamic. Tensors stay split in loops and branches. Calls are
    inlined. This pass comes after `named-grad`.
  }];
}

#endif // NAMED_DIALECT_NAMED_TRANSFORMS_PASSES_TD
