// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Axes/Findings.h"

#include "named/Dialect/Named/IR/Diagnostics.h"
#include "named/Rules/SourceFrames.h"
#include "named/Rules/Wording.h"

#include "llvm/Support/FormatVariadic.h"

#include <set>

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;
using llvm::formatv;

/// How many callers and how many events of one dimension are shown.
constexpr size_t kMaxCallers = 10, kMaxEvents = 3;

static SourceFrames getFrames(Location loc, const Expansion *expansion) {
  SourceFrames frames;
  frames.add(loc);
  for (size_t calls = 0; expansion && expansion->call && calls < kMaxCallers;
       expansion = expansion->caller, ++calls)
    frames.add(expansion->call->getLoc());
  return frames;
}

/// An op without a line takes that of the op around it.
static SourceFrames getFrames(Site site) {
  SourceFrames frames = getFrames(site.op->getLoc(), site.expansion);
  for (Operation *op = site.op; frames.lines.empty() && op;
       op = op->getParentOp())
    frames.add(op->getLoc());
  return frames;
}

Location named::detail::getUserLocation(Site site) {
  SourceFrames frames = getFrames(site);
  return frames.lines.empty() ? site.op->getLoc()
                              : frames.lines[frames.findUserFrame()];
}

void Report::addOrigin(const AxisGraph &graph, Factors factors,
                       StringAttr name) {
  for (const Factor &factor : factors) {
    StringAttr wanted = graph.getWholeLabel(factor.axis);
    if (!wanted || (name && wanted != name))
      continue;
    // Many values may have given a class its name, so prefer the tensor's own.
    const Event *event = factor.trail;
    for (unsigned visits = 0; event && event->name != wanted; ++visits)
      event = visits < 4 * kMaxVisits ? event->previous : nullptr;
    if (!event)
      event = graph[factor.axis].naming;
    if (event && event->value)
      notes.push_back({{},
                       event->value,
                       formatv("'{0}' comes from {1}", wanted.getValue(),
                               describeOrigin(event->value))});
    else if (event)
      notes.push_back({event->site,
                       {},
                       formatv("'{0}' is declared for this '{1}'",
                               wanted.getValue(), event->site.op->getName())});
  }
}

static StringRef getVerb(Event::Kind kind) {
  switch (kind) {
  case Event::Named:
    return "named";
  case Event::Moved:
    return "moved";
  case Event::Kept:
    return "did not move";
  case Event::Split:
    return "split";
  case Event::Merged:
    return "merged";
  case Event::Resized:
    return "resized";
  case Event::Broadcast:
    return "broadcast";
  case Event::Introduced:
    return "introduced";
  case Event::Masked:
    return "masked";
  case Event::Normalized:
    return "normalised";
  case Event::Inserted:
    return "inserted";
  }
  llvm_unreachable("all kinds are handled");
}

void Report::addTrail(const Event *trail, const Twine &title, bool inDetail,
                      StringAttr name) {
  SmallVector<Location, kMaxEvents> seen;
  for (size_t visits = 0;
       trail && seen.size() < kMaxEvents && visits < kMaxVisits;
       trail = trail->previous, ++visits) {
    if (trail->kind == Event::Named ||
        (!inDetail &&
         (trail->kind == Event::Kept || trail->kind == Event::Introduced)))
      continue;
    // One line may take several steps.
    SourceFrames frames = getFrames(trail->site);
    Location line =
        frames.lines.empty() ? trail->site.op->getLoc() : frames.lines.front();
    if (llvm::is_contained(seen, line))
      continue;
    seen.push_back(line);
    notes.push_back(
        {trail->site,
         {},
         formatv("{0} has {1} from this '{2}', which {3} it", title.str(),
                 name ? "'" + name.str() + "'" : "that dimension",
                 trail->site.op->getName(), getVerb(trail->kind))});
  }
}

void Report::addTrail(OperandDim dim, Factors factors, const Twine &title) {
  size_t first = notes.size();
  for (const Factor &factor : factors)
    addTrail(factor.trail, title);
  if (notes.size() == first)
    return;
  explanation.culprits.push_back(dim);
  causes.push_back(notes[first].site.op);
}

Report Finding::write() const {
  Report report;
  explain(report);
  if (rule && !isError)
    report.explanation.message += formatv(" [{0}]", getName(*rule));
  return report;
}

/// `first` is an earlier sign of the mistake that `error` reports.
static void addAsNote(Finding &error, const Finding &first) {
  error.explain = [own = std::move(error.explain), first](Report &report) {
    own(report);
    Report cause = first.write();
    report.notes.push_back(
        {first.site,
         {},
         formatv("the cause may be this '{0}', which {1}",
                 first.site.op->getName(), cause.explanation.message)});
    for (const Report::Note &note : cause.notes)
      if (note.site.op && llvm::none_of(report.notes, [&](const auto &known) {
            return known.site.op == note.site.op;
          }))
        report.notes.push_back(note);
  };
}

std::vector<Finding>
named::detail::selectFindings(std::vector<Finding> findings,
                              const AnalysisOptions &options) {
  llvm::erase_if(findings, [&](const Finding &finding) {
    return !finding.isError && finding.rule &&
           options.isDisabled(*finding.rule);
  });
  // Errors come first, so that no warning lets a clash pass.
  auto ordered = llvm::to_vector(llvm::make_pointer_range(findings));
  llvm::sort(ordered, [](Finding *a, Finding *b) {
    return std::tuple(!a->isError, a->site.time, a) <
           std::tuple(!b->isError, b->site.time, b);
  });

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
          known != byName.end())
        same = std::min(same, known->second);
    claim(byOp, finding.site.op);
    // The same line in twelve layers is one mistake.
    SourceFrames frames = getFrames(finding.site.op->getLoc(), nullptr);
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
      addAsNote(kept[same], finding);
  }
  llvm::sort(kept, [](const Finding &a, const Finding &b) {
    return a.site.time < b.site.time;
  });
  return kept;
}

static void attachNote(InFlightDiagnostic &diag, const Report::Note &note,
                       std::set<std::pair<const void *, std::string>> &seen) {
  SourceFrames frames;
  std::string text = note.text;
  if (note.value) {
    frames.add(note.value.getLoc());
    // An exporter gives an argument its path in place of a line.
    if (auto path = dyn_cast<NameLoc>(note.value.getLoc());
        path && frames.lines.empty())
      text += formatv(", {0}", path.getName().getValue());
  } else if (note.site.op) {
    frames = getFrames(note.site);
  }
  std::optional<Location> loc;
  if (!frames.lines.empty()) {
    size_t user = frames.findUserFrame();
    loc = frames.lines[user];
    // The outermost line tells which step of a layer it is.
    auto show = [&](size_t index) {
      FileLineColLoc line = frames.lines[index];
      return formatv("{0}:{1}:{2}", line.getFilename().getValue(),
                     line.getLine(), line.getColumn())
          .str();
    };
    if (user > 0)
      text += " (in " + show(0) +
              (user > 1 ? ", under " + show(user - 1) : "") + ")";
  }
  if (seen.emplace(loc ? loc->getAsOpaquePointer() : nullptr, text).second)
    diag.attachNote(loc) << text;
}

void named::detail::emitFinding(const Finding &finding, bool asError) {
  Operation *op = finding.site.op;
  Report report = finding.write();
  InFlightDiagnostic diag = op->getContext()->getDiagEngine().emit(
      getUserLocation(finding.site),
      asError ? DiagnosticSeverity::Error : DiagnosticSeverity::Warning);
  diag << Wording(op->getLoc(), op->getName().getStringRef()).subject() << " "
       << report.explanation.message;

  SourceFrames frames = getFrames(finding.site);
  size_t user = frames.findUserFrame();
  for (auto [index, line] : llvm::enumerate(frames.lines)) {
    if (index < user && index < kMaxCallers)
      diag.attachNote(line) << "in the framework, at this line";
    else if (index > user && index <= user + kMaxCallers)
      diag.attachNote(line) << "called from here";
  }
  std::set<std::pair<const void *, std::string>> seen;
  for (const Report::Note &note : report.notes)
    attachNote(diag, note, seen);
  for (const std::string &hint : report.explanation.hints)
    diag.attachNote() << hint;
}
