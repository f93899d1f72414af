// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The wording of a call's mistakes.

#include "named/Runtime/Arguments.h"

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

std::optional<int64_t> runtime::countBytes(int64_t elementBytes,
                                           const int64_t *sizes, size_t rank) {
  // As in NumPy, a size of 0 does not excuse an overflow of the others.
  int64_t bytes = elementBytes;
  bool isEmpty = false;
  for (size_t dim = 0; dim < rank; ++dim) {
    if (sizes[dim] == 0)
      isEmpty = true;
    else if (sizes[dim] < 0 ||
             __builtin_mul_overflow(bytes, sizes[dim], &bytes))
      return std::nullopt;
  }
  return isEmpty ? 0 : bytes;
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

Failure runtime::findMismatch(const NamedValue &value, NamedDataType dtype,
                              int64_t rank, const int64_t *sizes) {
  auto contrast = [&](const std::string &has, const std::string &expected) {
    return "has " + has + ", but " + formatType(value, value.shape) +
           " expects " + expected;
  };
  if (dtype.code != value.dtype.code || dtype.bits != value.dtype.bits ||
      dtype.lanes != value.dtype.lanes)
    return contrast("dtype " + getName(dtype), getName(value.dtype));
  if (rank != value.ndim)
    return contrast("rank " + to_string(rank), "rank " + to_string(value.ndim));
  if (rank > 0 && !sizes)
    return "has a null shape";
  for (int64_t dim = 0; dim < rank; ++dim) {
    bool isStatic = value.shape[dim] >= 0;
    if (isStatic ? sizes[dim] != value.shape[dim] : sizes[dim] < 0)
      return contrast("size " + to_string(sizes[dim]) + " in " +
                          describeDim(value, dim),
                      isStatic ? to_string(value.shape[dim]) : "at least 0");
  }
  if (!countBytes(dtype.bits / 8, sizes, rank))
    return "has sizes whose product overflows";
  return std::nullopt;
}

Failure runtime::checkArgumentCount(const char *function, size_t expected,
                                    size_t actual) {
  if (actual == expected)
    return std::nullopt;
  return "'" + std::string(function) + "' takes " + to_string(expected) +
         " argument(s), but got " + to_string(actual);
}
