// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The pass that leaves the `named` dialect.

#ifndef NAMED_CONVERSION_NAMEDTOLINALG_PASSES_TD
#define NAMED_CONVERSION_NAMEDTOLINALG_PASSES_TD

include "mlir/Pass/PassBase.td"

def ConvertNamedToLinalgPass
    : Pass<"convert-named-to-linalg", "::mlir::ModuleOp"> {
  let summary = "Lower named ops to linalg and erase dimension names";
  let description = [{
    Checks and erases names first, as `named-erase` does. Afterwards no `named`
    op or `#named.dims` encoding remains; other encodings are kept. The output
    is the same as for the program written with positions, apart from messages.
    A composite op is lowered through its decomposition, as `named-decompose`
    gives it, with the pointwise ops of that fused into their readers.

    Dynamic sizes that an op of any dialect needs to be equal are compared by a
    `cf.assert` whose message names the dimensions. Each equality is checked
    once, as early in its block as both sizes are known.
  }];
  let options = [
    Option<"strict", "strict", "bool", /*default=*/"false",
           "Check in strict mode">,
    ListOption<"schemas", "schemas", "std::string",
               "Files with operator schemas">,
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::math::MathDialect",
    "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect",
  ];
}

#endif // NAMED_CONVERSION_NAMEDTOLINALG_PASSES_TD
