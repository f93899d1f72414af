// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The warning `independent`: the points of some dimensions never meet.

#ifndef NAMED_LIB_ANALYSIS_AXES_INDEPENDENCE_H
#define NAMED_LIB_ANALYSIS_AXES_INDEPENDENCE_H

#include "Axes/State.h"

namespace mlir::named::detail {

class AxisInference;

/// A slice of one point of a dimension, and of all points of the others.
struct Pick {
  Site site;
  Factors dim;
  /// Identifies the dimension of the one tensor, and the point. Null if that is
  /// computed, as by a loop.
  const void *source;
  llvm::hash_code point;
};

/// Records where points meet, and judges that once all names are known.
///
/// A reduction that leads only to a scalar is a loss. To tell, each tensor that
/// depends on reductions has a node, whose ancestors are those reductions.
class Independence {
public:
  enum How : uint8_t { Reduces, Picks, LooksUp, Mixes, Slides, Scans, Chains };

  Independence(AxisInference &inference, SmallVector<StringAttr> names)
      : inference(inference), names(std::move(names)) {}

  bool isActive() const { return !names.empty(); }

  /// Records that the op at `site` makes the points of `dim` meet. Returns the
  /// node of its result, given that of its operands.
  unsigned addMeeting(Site site, How how, Factors dim, unsigned node = 0);
  /// The same for a static pick from `dim`, which may be one of all its points.
  unsigned addPick(Site site, Factors dim, const void *source, unsigned node);
  /// Records that an op takes `size` points of the dimension `source`.
  void addSlice(const void *source, int64_t size) {
    numSliced[source] = llvm::SaturatingAdd<uint64_t>(numSliced[source], size);
  }
  /// Records that the op at `site` uses the dimension `dim` of a weight.
  void addWeight(Site site, Factors dim, Value weight) {
    weights.push_back({site, dim, weight});
  }
  /// The node of a value that depends on both.
  unsigned merge(unsigned first, unsigned second);

  void addResult(Site site, TensorState &state, bool broadcasts);
  /// Records that `state` is returned, or goes where the walk does not follow.
  void addOutput(const TensorState &state);

  void finish();

private:
  struct Meeting {
    Site site;
    How how;
    Factors dim;
    unsigned node;
    const void *source = nullptr;
  };
  struct WeightUse {
    Site site;
    Factors dim;
    Value weight;
  };
  struct Node {
    std::array<unsigned, 2> parents = {};
    /// Whether it stands for a scalar, and its parent for what led to that.
    bool isScalar = false;
    bool reachesScalar = false;
    /// Whether it meets the examples again, and whether it leaves the program
    /// in a tensor that is no scalar.
    bool returns = false, leaks = false;
  };

  bool isChecked(Factors dim) const;
  StringAttr findName(const Factor &factor, bool inWholes) const;
  void checkResult(Site site, const TensorState &state, bool broadcasts);
  void check(const Meeting &meeting);
  void check(const WeightUse &use);

  AxisInference &inference;
  SmallVector<StringAttr> names;
  std::vector<Meeting> meetings;
  std::vector<WeightUse> weights;
  std::vector<Node> nodes = std::vector<Node>(1);
  std::vector<std::tuple<Site, const TensorState *, bool>> results;
  /// The entry functions that have an output.
  DenseSet<unsigned> rootsWithOutput;
  DenseMap<const void *, uint64_t> numSliced;
};

} // namespace mlir::named::detail

#endif // NAMED_LIB_ANALYSIS_AXES_INDEPENDENCE_H
