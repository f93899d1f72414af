// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What axis inference finds, and how it is told.

#ifndef NAMED_LIB_ANALYSIS_AXES_FINDINGS_H
#define NAMED_LIB_ANALYSIS_AXES_FINDINGS_H

#include "Axes/State.h"
#include "named/Rules/SourceFrames.h"

namespace mlir::named::detail {

constexpr StringLiteral kReshapeHint =
    "a reshape keeps the order of the elements; only a transpose moves a "
    "dimension";

/// The text of a finding. It is written last, when all names are known.
struct Report {
  struct Note {
    /// Without a value or a site, the note is at the finding.
    Site site;
    Value value;
    std::string text;
  };

  Explanation explanation;
  SmallVector<Note, 4> notes;
  /// For each culprit, the op that last changed that dimension.
  SmallVector<Operation *, 2> causes;

  /// Adds notes on where the name of `factors` comes from, which is `name` if
  /// that is given.
  void addOrigin(const AxisGraph &graph, Factors factors,
                 StringAttr name = nullptr);
  /// Adds notes on the last few events up to `trail`, which are `title`'s.
  /// With `inDetail`, these include where nothing moved, and where it began.
  /// `name` tells which dimension is meant, if not the one just mentioned.
  void addTrail(const Event *trail, const Twine &title, bool inDetail = false,
                StringAttr name = nullptr);
  /// The same for all factors of an operand's dimension, which is a culprit.
  void addTrail(OperandDim dim, Factors factors, const Twine &title);
};

struct Finding {
  /// Nothing for a demand of strict mode.
  std::optional<Warning> rule;
  bool isError;
  Site site;
  /// One mistake sets off many findings, which share a name.
  SmallVector<StringAttr, 2> names;
  std::function<void(Report &)> explain;

  /// Whether the op's result is itself at fault, so that its users may be too.
  bool spreads = false;

  /// The whole message, but for its subject.
  Report write() const;
};

/// The findings that are not disabled or ignored, one for each mistake, in
/// program order. One that is left out for a later error becomes a note of
/// that.
std::vector<Finding> selectFindings(std::vector<Finding> findings,
                                    const Program &program);

/// The finding, with its places in the source.
ReportedFinding locateFinding(const Finding &finding);
void emitFinding(const ReportedFinding &finding);

/// The lines of `site`, through the calls that lead there.
SourceFrames getFrames(Site site);
/// A value that has a name or a role, as "argument #0 of @main".
std::string describeValue(Value value);

/// The line of `site` that the user wrote.
Location getUserLocation(Site site);

} // namespace mlir::named::detail

#endif // NAMED_LIB_ANALYSIS_AXES_FINDINGS_H
