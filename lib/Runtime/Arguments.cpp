// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Checks a tensor against a type, and formats both for messages.

#include "named/Runtime/Arguments.h"

#include "named/Runtime/DLPack.h"

using namespace mlir::named;
using runtime::Failure;
using std::to_string;

std::string runtime::getName(NamedDataType dtype) {
  std::string name = to_string(dtype.bits);
  if (dtype.code == NAMED_BOOL && dtype.bits == 8)
    name = "i1";
  else if (dtype.code == NAMED_INT && dtype.bits != 1)
    name = "i" + name;
  else if (dtype.code == NAMED_UINT)
    name = "ui" + name;
  else if (dtype.code == NAMED_FLOAT)
    name = "f" + name;
  else if (dtype.code == NAMED_BFLOAT)
    name = "bf" + name;
  else
    name = "(DLPack code " + to_string(dtype.code) + ", " + name + " bits)";
  return dtype.lanes == 1 ? name
                          : name + " in " + to_string(dtype.lanes) + " lanes";
}

std::string runtime::describeDim(const NamedValue &value, size_t dim) {
  std::string name = value.names[dim];
  return "dimension " + (name.empty() ? to_string(dim) : "'" + name + "'");
}

std::string runtime::formatType(const NamedValue &value, const int64_t *sizes) {
  if (value.is_scalar)
    return value.element_type;
  std::string text = "tensor<";
  std::string names;
  bool isNamed = false;
  for (int32_t dim = 0; dim < value.ndim; ++dim) {
    text += (sizes[dim] < 0 ? "?" : to_string(sizes[dim])) + "x";
    const char *name = value.names[dim];
    isNamed |= *name != '\0';
    names += dim ? ", " : "";
    names += *name ? name : "*";
  }
  text += value.element_type;
  return text + (isNamed ? ", #named.dims<" + names + ">>" : ">");
}

Failure runtime::findMismatch(const NamedValue &value,
                              const NamedTensor &tensor) {
  auto contrast = [&](const std::string &has, const std::string &expected) {
    return "has " + has + ", but " + formatType(value, value.shape) +
           " expects " + expected;
  };
  if (tensor.dtype.code != value.dtype.code ||
      tensor.dtype.bits != value.dtype.bits ||
      tensor.dtype.lanes != value.dtype.lanes)
    return contrast("dtype " + getName(tensor.dtype), getName(value.dtype));
  if (tensor.ndim != value.ndim)
    return contrast("rank " + to_string(tensor.ndim),
                    "rank " + to_string(value.ndim));
  if (tensor.ndim > 0 && !tensor.shape)
    return "has a null shape";
  for (int32_t dim = 0; dim < tensor.ndim; ++dim) {
    int64_t size = tensor.shape[dim];
    bool isStatic = value.shape[dim] >= 0;
    if (isStatic ? size != value.shape[dim] : size < 0)
      return contrast("size " + to_string(size) + " in " +
                          describeDim(value, dim),
                      isStatic ? to_string(value.shape[dim]) : "at least 0");
  }
  std::optional<int64_t> bytes = countBytes(tensor);
  if (!bytes)
    return "has sizes whose product overflows";
  if (*bytes > 0 && !tensor.data)
    return "has elements, but its data is null";
  if (!isContiguous(tensor) && !findExtent(tensor))
    return "has strides that reach beyond any address";
  return std::nullopt;
}
