// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The rules of the ops in Toy.td, and a driver that checks names.

#include "named/Dialect/Named/IR/NamedDialect.h"
#include "named/Dialect/Named/IR/NamedInterfaces.h"
#include "named/Dialect/Named/Transforms/Passes.h"
#include "named/Rules/Einsum.h"
#include "named/Rules/Rules.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/InitAllDialects.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

#include "ToyDialect.h.inc"
#define GET_OP_CLASSES
#include "ToyOps.h.inc"

#include "ToyDialect.cpp.inc"
#define GET_OP_CLASSES
#include "ToyOps.cpp.inc"

using namespace mlir;
using named::Dims;
using named::RuleOr;
using named::Signature;

// An op like one of the `named` dialect takes the rule of that family.
RuleOr<Signature> toy::NormalizeOp::getSignature(ArrayRef<Dims> operands) {
  named::DimRef last{/*name=*/nullptr, /*position=*/-1};
  return named::normalizationRule(operands, last);
}

// Most others are one equation, which is usually a constant.
RuleOr<Signature> toy::EinsumOp::getSignature(ArrayRef<Dims> operands) {
  return named::einsumRule(operands, getEquation());
}

// Any other lists its axes, and says how they index each dimension.
RuleOr<Signature> toy::OneHotOp::getSignature(ArrayRef<Dims> operands) {
  Signature signature;
  auto addAxis = [&](int64_t size) {
    signature.axes.push_back({named::AxisKind::Parallel, {size}});
    return named::Index::plain(signature.axes.size() - 1);
  };
  auto &labels = signature.operands.emplace_back();
  auto &result = signature.results.emplace_back();
  for (const named::Dim &dim : operands[0]) {
    named::OperandDim source{/*operand=*/0, unsigned(labels.size())};
    labels.push_back(addAxis(dim.size));
    result.push_back({labels.back(), dim.name, source});
  }
  result.push_back(
      {addAxis(ShapedType::kDynamic), StringAttr::get(getContext(), "class")});
  return signature;
}

void toy::ToyDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "ToyOps.cpp.inc"
      >();
}

int main(int argc, char **argv) {
  DialectRegistry registry;
  registerAllDialects(registry);
  registry.insert<toy::ToyDialect>();
  named::registerDialects(registry);
  named::registerCheckPasses();
  return asMainReturnCode(MlirOptMain(argc, argv, "toy-opt", registry));
}
