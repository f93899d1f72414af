// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The interfaces by which an op describes itself.

#ifndef NAMED_DIALECT_NAMED_IR_NAMEDINTERFACES_TD
#define NAMED_DIALECT_NAMED_IR_NAMEDINTERFACES_TD

include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def Named_Combiner : I32Enum<"Combiner", "how partial reductions combine", [
    I32EnumCase<"Sum", 0, "sum">, I32EnumCase<"Prod", 1, "prod">,
    I32EnumCase<"Max", 2, "max">, I32EnumCase<"Min", 3, "min">]> {
  let cppNamespace = "::mlir::named";
}

def Named_SignatureOpInterface : OpInterface<"SignatureOpInterface"> {
  let cppNamespace = "::mlir::named";
  let description = [{
    An op that takes part in name checking. Verification, inference, run-time
    size checks and indexing maps are all read from its signature.
  }];
  let methods = [
    InterfaceMethod<[{
        Applies the op's rule to `operands`, which has an entry for each operand.
        They have the ranks of the operands' types, but may have other names.
      }],
      "::mlir::named::RuleOr<::mlir::named::Signature>", "getSignature",
      (ins "::llvm::ArrayRef<::mlir::named::Dims>":$operands)>,
    InterfaceMethod<"What the op computes, for warnings such as `softmax`.",
      "::mlir::named::Computation", "getComputation", (ins), "",
      "return ::mlir::named::Computation::Other;">,
    InterfaceMethod<[{
        Fills in `loops` and returns true, if the signature is derived from
        them. The models of upstream ops do this; see `LoopModel`.
      }],
      "bool", "describeLoops", (ins "::mlir::named::LoopSignature &":$loops), "",
      "return false;">,
  ];
}

def Named_ByNameOpInterface : OpInterface<"ByNameOpInterface"> {
  let cppNamespace = "::mlir::named";
  let description = [{
    An op with a signature whose meaning may depend on names, so that erasing
    them has to rewrite it.
  }];
  let methods = [
    InterfaceMethod<[{
        The op that does the same without names. `signature` is this op's, for
        `operands`.
      }],
      "::mlir::named::PositionalForm", "getPositionalForm",
      (ins "::llvm::ArrayRef<::mlir::named::Dims>":$operands,
           "const ::mlir::named::Signature &":$signature)>,
  ];
}

def Named_BuildableOpInterface : OpInterface<"BuildableOpInterface"> {
  let cppNamespace = "::mlir::named";
  let description = [{
    An op with a signature that `buildOp` can make from its name, operands and
    attributes.
  }];
  let methods = [
    StaticInterfaceMethod<"The element types that the op takes and gives.",
      "::mlir::named::ElementRule", "getElementRule">,
    StaticInterfaceMethod<"What erasure, batching and sharding need to know.",
      "::mlir::named::TransformRule", "getTransformRule">,
    StaticInterfaceMethod<"What the op computes, in one line.",
      "::llvm::StringRef", "getSummary">,
    InterfaceMethod<[{
        Checks the attributes and element types, after which the op's rule is
        safe to apply whatever the sizes of its results.
      }],
      "::llvm::LogicalResult", "verifyConstraints", (ins),
      "return $_op.verifyInvariantsImpl();">,
  ];
}

def Named_SeededOpInterface : OpInterface<"SeededOpInterface"> {
  let cppNamespace = "::mlir::named";
  let description = "A random op, whose `seed ?` takes its last operand.";
  let methods = [
    InterfaceMethod<"The operand that gives the seed, or null if that is static.",
      "::mlir::OpOperand *", "getSeedOperand", (ins), [{
        return ::mlir::ShapedType::isDynamic($_op.getSeedAttr().getInt())
                   ? &$_op->getOpOperands().back() : nullptr;
      }]>,
  ];
}

#endif // NAMED_DIALECT_NAMED_IR_NAMEDINTERFACES_TD
