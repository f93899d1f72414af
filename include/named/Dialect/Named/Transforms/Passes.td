// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The passes that check, write and remove names.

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
           "Report the names of each value">]> {
  let summary = "Check the dimension names of a whole module";
  let description = [{
    Follows names through ops, branches, loops and calls, reports each
    independent mistake once, and changes nothing.

    Strict mode (`--named-verify=strict`) makes every warning an error. It also
    rejects a named dimension that is matched with an unnamed one, unless that
    has the static size 1, comes from a broadcast, or belongs to an empty or
    splat tensor; a named operand of an op that has no rule; and an op of another
    dialect whose result would repeat a name.

    `--named-verify=remarks` also gives the names of each value as a remark, even
    if there are mistakes.
  }];
}

def NamedInferPass : Named_CheckingPass<"named-infer"> {
  let summary = "Write the inferred dimension names into the types";
  let description = [{
    Checks names first, as `named-verify` does. Adds a `tensor.cast` where an op
    demands another type than its operand now has. Leaves alone other encodings,
    arguments and results that have a `named.dims` attribute, functions whose
    callers pass different names, and ops whose verifier takes no names.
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

#endif // NAMED_DIALECT_NAMED_TRANSFORMS_PASSES_TD
