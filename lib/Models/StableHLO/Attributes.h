// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Reads the attributes of ops that no verifier may have seen.

#ifndef NAMED_LIB_MODELS_STABLEHLO_ATTRIBUTES_H
#define NAMED_LIB_MODELS_STABLEHLO_ATTRIBUTES_H

#include "mlir/IR/Operation.h"

namespace mlir::named::hlo {

using Integers = SmallVector<int64_t, 4>;

/// A list of 64-bit integers, as an array or, in older versions, as dense
/// elements.
std::optional<Integers> getIntegers(Operation *op, StringRef name);
/// A list of `count` integers, which are all `fallback` if `op` lacks it.
std::optional<Integers> getIntegers(Operation *op, StringRef name,
                                    unsigned count, int64_t fallback);

std::optional<int64_t> getInteger(Attribute attr);
/// A dimension of a tensor of `rank`.
std::optional<unsigned> getDim(Attribute attr, unsigned rank);
/// Whether `dims` are distinct dimensions of a tensor of `rank`.
bool areDims(ArrayRef<int64_t> dims, unsigned rank);
/// The dimensions of a tensor of `rank` that are in neither list.
Integers getOtherDims(unsigned rank, ArrayRef<int64_t> first,
                      ArrayRef<int64_t> second = {});

/// Scans the text of an attribute after its dialect's name, which is the same
/// whether or not the dialect is loaded. It skips spaces.
class AttributeScanner {
public:
  explicit AttributeScanner(Attribute attr);
  AttributeScanner(const AttributeScanner &) = delete;

  bool take(StringRef token);
  /// Letters, digits and underscores. It is empty if none come next.
  StringRef takeWord();
  /// `[a, b]`, where `takeEntry` accepts each word.
  bool takeList(function_ref<bool(StringRef)> takeEntry);

private:
  std::string printed;
  StringRef rest;
};

/// Reads `#stablehlo.KIND<key = [1, 2], other = 3>` into the lists of those
/// keys. A key may be missing, but not unknown.
bool readFields(Attribute attr, StringRef kind,
                ArrayRef<std::pair<StringRef, Integers *>> fields);

} // namespace mlir::named::hlo

#endif // NAMED_LIB_MODELS_STABLEHLO_ATTRIBUTES_H
