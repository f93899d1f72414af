// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Axes/Display.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;

const Display::Vote &Display::getVote(AxisId axis) const {
  if (votes.empty()) {
    votes.resize(graph.size());
    // A copy's own uses come later, so they are counted first.
    for (const Use &use : llvm::reverse(uses)) {
      Vote &vote = votes[graph.find(use.source)];
      const Vote &inner = votes[graph.find(use.copy)];
      StringAttr name = getAgreedName(use.copy);
      vote.hasAbstention |=
          !name || (!graph[use.copy].name && inner.hasAbstention);
      if (name && vote.first && getAgreedName(vote.first->copy) != name)
        vote.dissent = vote.first;
      if (name)
        vote.first = &use;
      unsigned visits = 0;
      if (!vote.shown && !describe(use.copy, From::Anywhere, visits).empty())
        vote.shown = &use;
    }
  }
  return votes[graph.find(axis)];
}

StringAttr Display::getAgreedName(AxisId axis) const {
  for (unsigned visits = 0; visits < kMaxVisits; ++visits) {
    if (graph[axis].name)
      return graph[axis].name;
    const Vote &vote = getVote(axis);
    if (!vote.first || vote.dissent)
      break;
    axis = vote.first->copy;
  }
  return nullptr;
}

std::string Display::describe(ArrayRef<AxisId> axes, From from,
                              unsigned &visits) const {
  SmallVector<std::string, 4> texts;
  bool isKnown = false;
  for (AxisId axis : axes) {
    std::string text = describe(axis, from, visits);
    isKnown |= !text.empty();
    texts.push_back(text.empty() ? kWildcard.str() : text);
  }
  return isKnown ? llvm::join(texts, " ") : "";
}

/// Several factors are joined by spaces.
std::string Display::describe(AxisId axis, From from, unsigned &visits) const {
  const AxisInfo &info = graph[axis];
  if (info.name)
    return info.name.str();
  if (++visits > kMaxVisits)
    return "";
  std::string text = describe(info.parents, From::Anywhere, visits);
  if (text.empty() && from != From::Part)
    text = describe(info.parts, From::Whole, visits);
  if (text.empty() && countsUses)
    if (const Vote &vote = getVote(axis); vote.shown && !vote.dissent)
      text =
          describe((vote.first ? vote.first : vote.shown)->copy, from, visits);
  if (!text.empty() || !info.whole || from == From::Whole)
    return text;
  text = describe(info.whole, From::Part, visits);
  if (StringRef(text).contains(' '))
    text = "(" + text + ")";
  return text.empty() ? text : text + "." + std::to_string(info.place);
}

std::string Display::describe(Factors dim) const {
  unsigned visits = 0;
  std::string text = describe(getAxes(dim), From::Anywhere, visits);
  int depth = 0;
  bool hasSeveral = llvm::any_of(text, [&](char letter) {
    depth += (letter == '(') - (letter == ')');
    return letter == ' ' && depth == 0;
  });
  return hasSeveral ? "(" + text + ")" : text;
}

std::string Display::describe(ArrayRef<Factors> dims) const {
  auto texts = llvm::map_range(dims, [&](Factors dim) {
    std::string text = describe(dim);
    return text.empty() ? kWildcard.str() : text;
  });
  return "[" + llvm::join(texts, ", ") + "]";
}

SmallVector<std::string> Display::describeParts(Factors dim) const {
  SmallVector<std::string> texts;
  for (const Factor &factor : dim) {
    graph.forEachPart(factor.axis, [&](AxisId axis) {
      SmallVector<StringAttr> names;
      for (AxisId part : graph[axis].parts)
        graph.addNames(part, names);
      if (names.empty())
        texts.push_back(describe(Factor{axis}));
      return !names.empty();
    });
  }
  return texts;
}
