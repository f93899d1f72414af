// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A hash of what a graph computes, whatever the order of its independent ops.

#include "Graph.h"

#include <unordered_map>

using namespace mlir::named;
using namespace mlir::named::python;

namespace {

/// The same in every process.
class Hasher {
public:
  /// Of `value`, which `define` has been given.
  uint64_t get(MlirValue value) { return hashes[value.ptr]; }
  uint64_t define(MlirValue value, uint64_t source, intptr_t position) {
    MlirType type = mlirValueGetType(value);
    return hashes[value.ptr] =
               combine({source, uint64_t(position), get(type, mlirTypePrint)});
  }
  /// Of `op` and of all that it depends on. Defines its results.
  uint64_t add(MlirOperation op);

  static uint64_t combine(const std::vector<uint64_t> &parts) {
    return hash({reinterpret_cast<const char *>(parts.data()),
                 parts.size() * sizeof(uint64_t)});
  }

private:
  static uint64_t hash(MlirStringRef text) {
    return std::hash<std::string_view>()(toView(text));
  }
  template <typename Handle>
  uint64_t get(Handle handle,
               void (*print)(Handle, MlirStringCallback, void *)) {
    auto [found, isNew] = hashes.try_emplace(handle.ptr);
    if (isNew) {
      std::string text;
      print(handle, appendTo, &text);
      found->second = hash(toRef(text));
    }
    return found->second;
  }

  std::unordered_map<const void *, uint64_t> hashes;
  /// Of the block that is being read.
  uint64_t depth = 0;
};

} // namespace

uint64_t Hasher::add(MlirOperation op) {
  std::vector<uint64_t> parts{
      hash(mlirIdentifierStr(mlirOperationGetName(op)))};
  // Run-time errors name the line. The file's path may differ among ranks.
  if (MlirLocation location = mlirOperationGetLocation(op);
      mlirLocationIsAFileLineColRange(location))
    parts.push_back(mlirLocationFileLineColRangeGetStartLine(location));
  for (intptr_t i = 0, n = mlirOperationGetNumOperands(op); i < n; ++i)
    parts.push_back(get(mlirOperationGetOperand(op, i)));
  for (intptr_t i = 0, n = mlirOperationGetNumAttributes(op); i < n; ++i) {
    MlirNamedAttribute attribute = mlirOperationGetAttribute(op, i);
    parts.push_back(hash(mlirIdentifierStr(attribute.name)));
    parts.push_back(get(attribute.attribute, mlirAttributePrint));
  }
  // In a region, the order counts.
  for (intptr_t i = 0, n = mlirOperationGetNumRegions(op); i < n; ++i) {
    for (MlirBlock block =
             mlirRegionGetFirstBlock(mlirOperationGetRegion(op, i));
         !mlirBlockIsNull(block); block = mlirBlockGetNextInRegion(block)) {
      uint64_t start = combine(parts) + ++depth;
      for (intptr_t j = 0; j < mlirBlockGetNumArguments(block); ++j)
        parts.push_back(define(mlirBlockGetArgument(block, j), start, j));
      for (MlirOperation inner = mlirBlockGetFirstOperation(block);
           !mlirOperationIsNull(inner);
           inner = mlirOperationGetNextInBlock(inner))
        parts.push_back(add(inner));
      --depth;
    }
  }
  uint64_t source = combine(parts);
  parts = {source};
  for (intptr_t i = 0, n = mlirOperationGetNumResults(op); i < n; ++i)
    parts.push_back(define(mlirOperationGetResult(op, i), source, i));
  return combine(parts);
}

int64_t Graph::getFingerprint() const {
  MlirBlock body = getEntryBlock(function);
  Hasher hasher;
  // A sum does not depend on the order of its terms.
  uint64_t sum = 0;
  for (intptr_t i = 0, n = mlirBlockGetNumArguments(body); i < n; ++i)
    sum += hasher.define(mlirBlockGetArgument(body, i), /*source=*/0, i);
  for (MlirBlock block : {body, mlirModuleGetBody(module)})
    for (MlirOperation op = mlirBlockGetFirstOperation(block);
         !mlirOperationIsNull(op); op = mlirOperationGetNextInBlock(op))
      if (!mlirOperationEqual(op, function))
        sum += hasher.add(op);
  return int64_t(sum);
}
