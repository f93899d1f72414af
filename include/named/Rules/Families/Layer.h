// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The rules of a network's layers: normalisation, attention and losses.

#ifndef NAMED_RULES_FAMILIES_LAYER_H
#define NAMED_RULES_FAMILIES_LAYER_H

#include "named/Rules/Errors.h"

namespace mlir::named {

/// Keeps all dimensions of operand 0, and needs those in `over` whole. They
/// have `sizes`, where -1 allows any. Up to two more operands match them in the
/// order listed.
RuleOr<Signature> layerNormRule(ArrayRef<Dims> operands, ArrayRef<DimRef> over,
                                std::optional<ArrayRef<int64_t>> sizes);

/// Keeps all dimensions of operand 0. Two to four vectors follow, which match
/// the one in `channel`.
RuleOr<Signature> batchNormRule(ArrayRef<Dims> operands,
                                ArrayRef<DimRef> channel);

/// Keeps all dimensions of operand 0, and needs the one in `channel` and those
/// in `over` whole. Up to two vectors follow, which match the channel.
RuleOr<Signature> groupNormRule(ArrayRef<Dims> operands,
                                ArrayRef<DimRef> channel, ArrayRef<DimRef> over,
                                int64_t groups);

/// For a query `[..., L, E]`, a key `[..., S, E]`, a value `[..., S, V]` and
/// perhaps a mask that broadcasts to `[..., L, S]`, gives `[..., L, V]`.
RuleOr<Signature> attentionRule(ArrayRef<Dims> operands, bool causal);

/// `pointwiseRule`. With `reduces` the names are only checked, and the result
/// has rank 0.
RuleOr<Signature> pointwiseLossRule(ArrayRef<Dims> operands, bool reduces);

/// Operand 1 matches the dimensions of operand 0 other than the classes, which
/// are the one in `over`, and any operand 2 matches the classes. `reduces` is
/// as in `pointwiseLossRule`.
RuleOr<Signature> classLossRule(ArrayRef<Dims> operands, ArrayRef<DimRef> over,
                                bool reduces);

} // namespace mlir::named

#endif // NAMED_RULES_FAMILIES_LAYER_H
