// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Chooses the findings that are reported.

#include "Axes/Findings.h"

#include "named/Dialect/Named/IR/Hints.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;
using llvm::formatv;

/// The rules that the module ignores at each line; "*" stands for all.
using IgnoredLines = DenseSet<std::tuple<StringAttr, unsigned, StringRef>>;

static IgnoredLines getIgnoredLines(Operation *module) {
  IgnoredLines lines;
  if (auto list = module->getAttrOfType<ArrayAttr>(hint::kIgnore))
    for (NameLoc rule : list.getAsRange<NameLoc>()) {
      auto line = cast<FileLineColRange>(rule.getChildLoc());
      lines.insert({line.getFilename(), line.getStartLine(), rule.getName()});
    }
  return lines;
}

static bool isSilenced(const Finding &finding, const Program &program,
                       const IgnoredLines &ignored) {
  if (!finding.rule)
    return false;
  if ((!finding.isError || program.hasSpecs) &&
      program.options.isDisabled(*finding.rule))
    return true;
  if (ignored.empty())
    return false;
  for (FileLineColLoc line : getFrames(finding.site).lines)
    for (StringRef rule : {getName(*finding.rule), StringRef(kWildcard)})
      if (ignored.contains({line.getFilename(), line.getLine(), rule}))
        return true;
  return false;
}

/// Whether a finding of `first` leaves axes that may draw one of `later`.
static bool mayCause(const Finding &first, std::optional<Warning> later) {
  if (first.spreads)
    return later == Warning::Independent;
  bool isRegrouped = llvm::is_contained(
      {Warning::Order, Warning::Cut, Warning::Collision}, first.rule);
  return later == Warning::Clash
             ? isRegrouped
             : (isRegrouped || first.rule == Warning::Clash) &&
                   (later == Warning::Order || later == Warning::Collision);
}

/// The op of `site`, and the calls that lead there.
static SmallVector<Operation *> getOpAndCalls(Site site) {
  SmallVector<Operation *> ops{site.op};
  for (const Expansion *own = site.expansion; own->call; own = own->caller)
    ops.push_back(own->call);
  return ops;
}

static void addWithUsers(Site site, DenseSet<Operation *> &ops) {
  SmallVector<Operation *> pending = getOpAndCalls(site);
  while (!pending.empty())
    if (Operation *op = pending.pop_back_val(); ops.insert(op).second)
      llvm::append_range(pending, op->getUsers());
}

/// Drops the findings that the user has silenced, with those they may cause.
static void dropSilenced(std::vector<Finding> &findings,
                         const Program &program) {
  IgnoredLines ignored = getIgnoredLines(program.bodies.front().op);
  std::vector<Finding> silenced;
  for (Finding &finding : std::exchange(findings, {}))
    (isSilenced(finding, program, ignored) ? silenced : findings)
        .push_back(std::move(finding));
  if (!program.hasSpecs)
    return;
  // For a name and a rule, the ops that depend on a silenced finding.
  DenseMap<std::pair<StringAttr, unsigned>, DenseSet<Operation *>> affected;
  for (const Finding &first : silenced)
    for (unsigned rule : llvm::seq<unsigned>(std::size(kWarningNames)))
      if (mayCause(first, Warning(rule)))
        for (StringAttr name : first.names)
          addWithUsers(first.site, affected[{name, rule}]);
  llvm::erase_if(findings, [&](const Finding &finding) {
    auto isAffected = [&](StringAttr name) {
      auto ops = affected.find({name, unsigned(*finding.rule)});
      return ops != affected.end() &&
             llvm::any_of(getOpAndCalls(finding.site), [&](Operation *op) {
               return ops->second.contains(op);
             });
    };
    return finding.rule && llvm::any_of(finding.names, isAffected);
  });
}

/// `other` is another sign of the mistake that `kept` reports.
static void addAsNote(Finding &kept, const Finding &other, StringRef intro) {
  kept.explain = [own = std::move(kept.explain), other, intro,
                  time = kept.site.time](Report &report) {
    own(report);
    Report cause;
    other.explain(cause);
    report.notes.push_back(
        {other.site,
         {},
         formatv("{0} this {1}, which {2}", intro,
                 Wording(other.site.op).noun(), cause.explanation.message)});
    // Those of a later sign would only lead back here.
    if (other.site.time > time)
      return;
    for (const Report::Note &note : cause.notes)
      if (note.site.op && llvm::none_of(report.notes, [&](const auto &known) {
            return known.site.op == note.site.op;
          }))
        report.notes.push_back(note);
  };
}

std::vector<Finding>
named::detail::selectFindings(std::vector<Finding> findings,
                              const Program &program) {
  dropSilenced(findings, program);
  // Errors come first, so that no warning lets a clash pass. With specs, the
  // earliest sign of a mistake is the finding, and takes on its severity.
  auto ordered = llvm::to_vector(llvm::make_pointer_range(findings));
  auto getRank = [&](Finding *finding) {
    return std::tuple(!finding->isError && !program.hasSpecs,
                      finding->site.time, !finding->isError, finding);
  };
  llvm::sort(ordered,
             [&](Finding *a, Finding *b) { return getRank(a) < getRank(b); });

  std::vector<Finding> kept;
  DenseMap<std::pair<unsigned, StringAttr>, size_t> byName;
  DenseMap<Operation *, size_t> byOp;
  DenseMap<std::pair<Location, Location>, size_t> byLine;
  DenseSet<size_t> hasCause;
  for (Finding &finding : llvm::make_pointee_range(ordered)) {
    size_t same = kept.size();
    auto claim = [&](auto &map, auto key) {
      same = std::min(same, map.try_emplace(key, same).first->second);
    };
    for (StringAttr name : finding.names)
      if (auto known = byName.find({finding.site.expansion->root, name});
          known != byName.end() &&
          (!finding.isError || kept[known->second].isError ||
           mayCause(kept[known->second], finding.rule)))
        same = std::min(same, known->second);
    claim(byOp, finding.site.op);
    // The same line in twelve layers is one mistake.
    SourceFrames frames;
    frames.add(finding.site.op->getLoc());
    if (same == kept.size() && !frames.lines.empty())
      claim(byLine, std::pair(Location(frames.lines.front()),
                              Location(frames.lines[frames.findUserFrame()])));
    byOp[finding.site.op] = same;
    for (StringAttr name : finding.names)
      byName.try_emplace({finding.site.expansion->root, name}, same);

    if (same == kept.size())
      kept.push_back(std::move(finding));
    else if (finding.site.time < kept[same].site.time &&
             hasCause.insert(same).second)
      addAsNote(kept[same], finding, "the cause may be");
    else if (program.hasSpecs && mayCause(kept[same], finding.rule) &&
             getUserLocation(finding.site) !=
                 getUserLocation(kept[same].site) &&
             hasCause.insert(same).second) {
      kept[same].isError |= finding.isError;
      addAsNote(kept[same], finding, "it shows at");
    }
  }
  llvm::sort(kept, [](const Finding &a, const Finding &b) {
    return a.site.time < b.site.time;
  });
  return kept;
}
