// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Specs: the names of a tensor as one line, "batch (group=2 copy) * ...".

#ifndef NAMED_RULES_SPEC_H
#define NAMED_RULES_SPEC_H

#include "named/Rules/Dims.h"

#include "llvm/Support/Error.h"

namespace mlir::named {

constexpr unsigned kMaxSpecFactors = 16;

struct SpecFactor {
  /// Empty for `*`. It points into the spec's text.
  StringRef name;
  int64_t size = ShapedType::kDynamic;
};

/// The factors of one dimension, the slowest first. There are none for `_`,
/// which says nothing of the dimension, and for those that `...` covers.
using SpecDim = SmallVector<SpecFactor, 1>;
using Spec = SmallVector<SpecDim, 4>;

/// Reads `text` for a tensor of `shape`, and gives each factor its size. A
/// group may leave one size out, and others if `findSize` knows their names.
/// An error's message is a clause about the spec, as in "has 2 dimensions...".
llvm::Expected<Spec>
parseSpec(StringRef text, ArrayRef<int64_t> shape,
          function_ref<std::optional<int64_t>(StringRef)> findSize = nullptr);

/// Text that reads as `spec` without `findSize`, and has no `...`.
std::string printSpec(const Spec &spec);

} // namespace mlir::named

#endif // NAMED_RULES_SPEC_H
