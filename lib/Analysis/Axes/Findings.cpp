// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Axes/Findings.h"

#include "named/Dialect/Named/IR/Diagnostics.h"
#include "named/Rules/Wording.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;
using llvm::formatv;

/// How many callers and how many events of one dimension are shown.
constexpr size_t kMaxCallers = 10, kMaxEvents = 3;

static SourceFrames getCallStack(Location loc, const Expansion *expansion) {
  SourceFrames frames;
  frames.add(loc);
  for (size_t calls = 0; expansion && expansion->call && calls < kMaxCallers;
       expansion = expansion->caller, ++calls)
    frames.add(expansion->call->getLoc());
  return frames;
}

/// An op without a line takes that of the op around it.
SourceFrames named::detail::getFrames(Site site) {
  SourceFrames frames = getCallStack(site.op->getLoc(), site.expansion);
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

std::string named::detail::describeValue(Value value) {
  auto path = dyn_cast<NameLoc>(value.getLoc());
  if (Operation *op = value.getDefiningOp())
    return "this " + Wording(op).noun();
  if (path && Wording(value.getParentBlock()->getParentOp()).getFramework() !=
                  Wording::Framework::None)
    return "`" + path.getName().str() + "`";
  return describeOrigin(value);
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
                               describeValue(event->value))});
    else if (event)
      notes.push_back(
          {event->site,
           {},
           formatv("'{0}' is declared for this {1}", wanted.getValue(),
                   Wording(event->site.op).noun())});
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
         formatv("{0} has {1} from this {2}, which {3} it", title.str(),
                 name ? "'" + name.str() + "'" : "that dimension",
                 Wording(trail->site.op).noun(), getVerb(trail->kind))});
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

/// Adds `note`, unless the finding has it already.
static void addNote(ReportedFinding &finding, const Report::Note &note) {
  SourceFrames frames;
  std::string text = note.text;
  bool isExported =
      Wording(finding.op).getFramework() != Wording::Framework::None;
  if (note.value) {
    frames.add(note.value.getLoc());
    // An exporter gives an argument its path in place of a line.
    if (auto path = dyn_cast<NameLoc>(note.value.getLoc());
        path && frames.lines.empty() && !isExported)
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
    if (user > 0 && !isExported)
      text += " (in " + show(0) +
              (user > 1 ? ", under " + show(user - 1) : "") + ")";
  }
  if (llvm::none_of(finding.notes, [&](const ReportedFinding::Note &known) {
        return known.loc == loc && known.text == text;
      }))
    finding.notes.push_back({ReportedFinding::Note::Cause, loc, text});
}

static std::string getScope(Site site) {
  SmallVector<StringRef> scopes{splitScope(site.op->getLoc()).first};
  for (const Expansion *expansion = site.expansion;
       expansion && expansion->call && scopes.size() <= kMaxCallers;
       expansion = expansion->caller)
    scopes.push_back(splitScope(expansion->call->getLoc()).first);
  llvm::erase(scopes, "");
  return llvm::join(llvm::reverse(scopes), "/");
}

ReportedFinding named::detail::locateFinding(const Finding &finding) {
  using Note = ReportedFinding::Note;
  Operation *op = finding.site.op;
  Report report = finding.write();
  ReportedFinding located{finding.rule,
                          finding.isError,
                          op,
                          getUserLocation(finding.site),
                          getScope(finding.site),
                          Wording(op).subject() + " " +
                              report.explanation.message};
  SourceFrames frames = getFrames(finding.site);
  size_t user = frames.findUserFrame();
  for (auto [index, line] : llvm::enumerate(frames.lines)) {
    if (index < user && index < kMaxCallers)
      located.notes.push_back(
          {Note::Framework, line, "in the framework, at this line"});
    else if (index > user && index <= user + kMaxCallers)
      located.notes.push_back({Note::Caller, line, "called from here"});
  }
  for (const Report::Note &note : report.notes)
    addNote(located, note);
  for (const std::string &hint : report.explanation.hints)
    located.notes.push_back({Note::Repair, std::nullopt, hint});
  return located;
}

void named::detail::emitFinding(const ReportedFinding &finding) {
  InFlightDiagnostic diag = finding.op->getContext()->getDiagEngine().emit(
      finding.loc, finding.isError ? DiagnosticSeverity::Error
                                   : DiagnosticSeverity::Warning);
  diag << finding.message;
  for (const ReportedFinding::Note &note : finding.notes)
    diag.attachNote(note.loc) << note.text;
}
