// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Splits a function along a name, among the ranks of a job.

#ifndef NAMED_TRANSFORMS_SHARD_SHARDING_H
#define NAMED_TRANSFORMS_SHARD_SHARDING_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::named {

/// As the options of `named-shard`.
struct ShardingOptions {
  StringAttr name;
  unsigned ranks = 0;
  bool parts = false;
  /// Whether the ranks compare the values of the arguments that are not split.
  bool comparesValues = true;
};

/// For each argument and then each result: the dimension of which the function
/// takes or gives only this rank's part, or -1.
using PartDims = SmallVector<int64_t>;

/// Rewrites `function`, which is one block whose types write all their names.
/// A failure is reported, and leaves it unfit for use.
FailureOr<PartDims> shardFunction(func::FuncOp function,
                                  const ShardingOptions &options);

} // namespace mlir::named

#endif // NAMED_TRANSFORMS_SHARD_SHARDING_H
