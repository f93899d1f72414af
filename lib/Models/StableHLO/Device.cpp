// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Sharding, collectives, and what passes between a device and its host.

#include "RuleTable.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;
using namespace mlir::named::hlo;

/// Each result has the dimensions of its own operand. Those that `attributes`
/// name are joined or divided among devices.
static bool describeCollective(Operation *op, LoopSignature &loops,
                               ArrayRef<StringRef> attributes) {
  unsigned count = op->getNumResults(), firstLoop = 0;
  if (!count || !hasArity(op, count, count))
    return false;
  for (unsigned operand : llvm::seq(count)) {
    unsigned rank = loops.getRank(operand), result = loops.result(operand);
    auto onto =
        llvm::to_vector(llvm::seq<int64_t>(firstLoop, firstLoop + rank));
    if (!putOn(loops, operand, onto) || !putOn(loops, result, onto))
      return false;
    for (StringRef name : attributes) {
      std::optional<unsigned> dim = getDim(op->getAttr(name), rank);
      if (!dim)
        return false;
      // A share of size 1 is not a point that the program picks.
      bool isSingle = loops.getShape(result)[*dim] == 1;
      for (unsigned tensor : {operand, result})
        loops.put(tensor, *dim, onto[*dim],
                  isSingle ? LoopSignature::Apart : LoopSignature::Part);
      loops.setKind(onto[*dim], AxisKind::Whole);
    }
    firstLoop += rank;
  }
  return true;
}

/// The op says where or how its operand is stored.
static bool describeAnnotation(Operation *op, LoopSignature &loops) {
  loops.computation = Computation::Move;
  return hasArity(op, 1) && describeCollective(op, loops, {});
}

/// The op converts between a whole tensor and one device's share.
static bool describeShare(Operation *op, LoopSignature &loops) {
  if (!hasArity(op, 1) || loops.getRank(0) != loops.getRank(1))
    return false;
  describeSlice(op, loops);
  for (auto [dim, size] : llvm::enumerate(loops.getShape(1)))
    if (size == 1)
      loops.put(0, int64_t(dim), dim, LoopSignature::Apart);
  return true;
}

/// No operand becomes a result, so no name is lost.
static bool describeUnrelated(Operation *, LoopSignature &) { return true; }

void hlo::addDeviceRules(RuleTable &table) {
  table.add("stablehlo",
            "all_reduce collective_broadcast collective_permute "
            "cross-replica-sum",
            [](Operation *op, LoopSignature &loops) {
              return describeCollective(op, loops, {});
            });
  table.add("stablehlo", "all_gather", [](Operation *op, LoopSignature &loops) {
    return describeCollective(op, loops, {"all_gather_dim"});
  });
  table.add("stablehlo", "all_to_all", [](Operation *op, LoopSignature &loops) {
    return describeCollective(op, loops,
                              {"split_dimension", "concat_dimension"});
  });
  table.add("stablehlo", "reduce_scatter",
            [](Operation *op, LoopSignature &loops) {
              return describeCollective(op, loops, {"scatter_dimension"});
            });

  // Shardy's collectives keep the global shape.
  table.add("sdy",
            "all_gather all_reduce all_slice all_to_all collective_permute "
            "data_flow_edge func_data_flow_edge propagation_barrier "
            "reduce_scatter replicated_to_unreduced reshard "
            "sharded_to_unreduced sharding_constraint",
            describeAnnotation);
  table.addTargets("LayoutConstraint MoveToDevice MoveToHost Sharding "
                   "annotate_device_placement xla.sdy.FuncResultSharding",
                   describeAnnotation);
  table.addTargets("SPMDFullToShardShape SPMDShardToFullShape", describeShare);

  table.add("stablehlo",
            "after_all create_token infeed outfeed partition_id recv "
            "replica_id send",
            describeUnrelated);
  table.add("sdy", "sharding_group", describeUnrelated);
  table.addTargets("shape_assertion", describeUnrelated);
}
