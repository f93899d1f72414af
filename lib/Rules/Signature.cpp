// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What is read from any signature, whichever rule gave it.

#include "named/Rules/Rules.h"
#include "named/Rules/SignatureBuilder.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::errors;

int64_t Signature::getSize(const Index &index) const {
  if (index.kind == Index::Unit)
    return 1;
  bool isSum = index.kind == Index::Concat;
  int64_t size = isSum ? 0 : 1;
  for (const Axis &axis : ArrayRef(axes).slice(index.axis, index.count)) {
    if (ShapedType::isDynamic(axis.size.value))
      return ShapedType::kDynamic;
    size = isSum ? size + axis.size.value : size * axis.size.value;
  }
  return size;
}

Dims Signature::getResultDims(unsigned result) const {
  Dims dims;
  for (const ResultDim &dim : results[result])
    dims.push_back({dim.name, getSize(dim.index)});
  return dims;
}

RuleOr<Dims> named::resolveResult(const Signature &signature, unsigned result,
                                  const Dims &written) {
  ArrayRef<ResultDim> flow = signature.results[result];
  Dims inferred = signature.getResultDims(result);
  auto fail = [&](Kind kind) {
    return RuleError(std::move(kind), signature.roles);
  };
  if (inferred.size() != written.size())
    return fail(WrongResultShape{result, inferred, written});

  Dims resolved = written;
  for (unsigned dim : llvm::seq<unsigned>(written.size())) {
    StringAttr name = inferred[dim].name;
    if (!written[dim].name)
      resolved[dim].name = name;
    else if (name ? name != written[dim].name : flow[dim].staysUnnamed)
      return fail(WrongResultName{
          {}, result, dim, inferred, written, flow[dim].source});
  }
  for (auto [have, want] : llvm::zip_equal(written, inferred))
    if (!have.isDynamic() && !want.isDynamic() && have.size != want.size)
      return fail(WrongResultShape{result, inferred, written});
  if (std::optional<RuleError> duplicate = findDuplicate(resolved, flow))
    return fail(std::move(*duplicate));
  return resolved;
}

std::optional<RuleError> named::findLooseMismatch(const Signature &signature,
                                                  ArrayRef<Dims> operands) {
  for (const Tie &tie : signature.ties) {
    StringAttr first = tie.first.in(operands).name;
    StringAttr second = tie.second.in(operands).name;
    if (first && second && first != second)
      return LooseMismatch{{}, tie.first, tie.second};
  }
  return std::nullopt;
}

std::optional<RuleError>
named::findUnnamedMatch(const Signature &signature, ArrayRef<Dims> operands,
                        function_ref<bool(unsigned)> exempt) {
  auto lacksName = [&](OperandDim dim) {
    return !dim.in(operands).name && dim.in(operands).size != 1 &&
           !exempt(dim.operand);
  };
  for (const Tie &tie : signature.ties)
    for (auto [name, other] :
         {std::pair(tie.first, tie.second), std::pair(tie.second, tie.first)})
      if (name.in(operands).name && lacksName(other))
        return RuleError(UnnamedMatch{{}, name, other}, signature.roles);
  for (auto [dim, name] : signature.expectations)
    if (lacksName(dim))
      return RuleError(UnexpectedName{{}, dim, name}, signature.roles);
  return std::nullopt;
}
