// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The names that axes are shown with, once inference has ended.

#ifndef NAMED_LIB_ANALYSIS_AXES_DISPLAY_H
#define NAMED_LIB_ANALYSIS_AXES_DISPLAY_H

#include "Axes/State.h"

namespace mlir::named::detail {

class Display {
public:
  /// Uses can be counted only once the walk has ended.
  explicit Display(const AxisGraph &graph, bool countsUses = true)
      : graph(graph), countsUses(countsUses) {}

  /// One use of a shared axis, which got `copy` in place of `source`.
  struct Use {
    AxisId source, copy;
    Site site;
  };
  std::vector<Use> uses;

  /// What the uses of a class say of its name.
  struct Vote {
    /// The first use with a name, and the first with another.
    const Use *first = nullptr, *dissent = nullptr;
    /// The first that shows anything at all.
    const Use *shown = nullptr;
    bool hasAbstention = false;
  };
  const Vote &getVote(AxisId axis) const;
  /// Its name, or the one that its uses do not dispute.
  StringAttr getAgreedName(AxisId axis) const;

  /// As in `seq`, `(head depth)` or, for a part, `embed.0`. Empty if nothing is
  /// known.
  std::string describe(Factors dim) const;
  /// As in `[batch, (head depth), *]`.
  std::string describe(ArrayRef<Factors> dims) const;
  /// The finest named factors of `dim`.
  SmallVector<std::string> describeParts(Factors dim) const;

private:
  enum class From : uint8_t { Anywhere, Whole, Part };
  std::string describe(AxisId axis, From from, unsigned &visits) const;
  std::string describe(ArrayRef<AxisId> axes, From from,
                       unsigned &visits) const;

  const AxisGraph &graph;
  bool countsUses;
  /// By class; counted at the first query.
  mutable std::vector<Vote> votes;
};

} // namespace mlir::named::detail

#endif // NAMED_LIB_ANALYSIS_AXES_DISPLAY_H
