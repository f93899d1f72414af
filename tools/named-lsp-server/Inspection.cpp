// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Parses, verifies and analyses a document, away from the server's process.

#include "Inspection.h"

#include "named/Support/Source.h"
#include "named/Support/Trial.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/AsmParser/AsmParserState.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Support/ToolUtilities.h"
#include "mlir/Tools/lsp-server-support/SourceMgrUtils.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

#include <sys/mman.h>
#include <unistd.h>

using namespace mlir;
using namespace mlir::named;
using llvm::lsp::Position;
using llvm::lsp::Range;
using Severity = llvm::lsp::DiagnosticSeverity;

/// The file name in the locations of a document. No real file has it.
static constexpr StringLiteral kDocument = "<document>";

/// A message may quote a string whose escapes are not UTF-8.
static std::string toUTF8(StringRef message) {
  return json::isUTF8(message) ? message.str() : json::fixUTF8(message);
}

static json::Object makeDiagnostic(Range range, Severity severity,
                                   StringRef message) {
  return json::Object{{"range", range},
                      {"severity", int(severity)},
                      {"source", "named"},
                      {"message", toUTF8(message)}};
}

namespace {

/// A part of a document between two lines of `// -----`. Each is a program of
/// its own, as for upstream's server and `--split-input-file`.
class Chunk {
public:
  Chunk(const Text &text, StringRef part, MLIRContext &context)
      : text(text), part(part), context(context),
        start(part.data() - text.str().data()) {
    sources.AddNewSourceBuffer(
        llvm::MemoryBuffer::getMemBufferCopy(part, kDocument), SMLoc());
  }

  /// Reports to the context.
  void analyze(const AnalysisOptions &options);

  json::Value describe(Diagnostic &diag, StringRef uri);

  /// Appends `[begin, end, names]` for each.
  void addMentions(json::Array &mentions);

private:
  size_t getOffset(SMLoc loc) const {
    return start + loc.getPointer() -
           sources.getMemoryBuffer(1)->getBufferStart();
  }
  bool parse(AsmParserState *state);
  void locateInText();
  std::optional<Range> getRange(Location location);
  std::string describeNames(Value value);

  const Text &text;
  StringRef part;
  MLIRContext &context;
  size_t start;
  llvm::SourceMgr sources;
  AsmParserState parsed;
  OwningOpRef<ModuleOp> module;
  std::optional<NameAnalysis> analysis;
  DenseMap<Operation *, SmallVector<BodyNames, 1>> namings;
};

} // namespace

/// Exported IR has `loc(...)` into its source, but the reader is in this text.
void Chunk::locateInText() {
  auto locate = [&](auto &element, SMRange range) {
    if (!range.isValid())
      return;
    auto [line, column] = sources.getLineAndColumn(range.Start);
    element.setLoc(FileLineColLoc::get(&context, kDocument, line, column));
  };
  for (const auto &op : parsed.getOpDefs())
    locate(*op.op, op.loc);
  for (const auto &block : parsed.getBlockDefs())
    for (auto [argument, definition] :
         llvm::zip(block.block->getArguments(), block.arguments))
      locate(argument, definition.loc);
}

bool Chunk::parse(AsmParserState *state) {
  Block block;
  ParserConfig config(&context, /*verifyAfterParse=*/false);
  if (failed(parseAsmSourceFile(sources, &block, config, state)))
    return false;
  locateInText();
  module = mlir::detail::constructContainerOpForParserIfNecessary<ModuleOp>(
      &block, &context, FileLineColLoc::get(&context, kDocument, 1, 1));
  return bool(module);
}

static bool redefinesSymbol(ModuleOp module) {
  DenseSet<std::pair<Operation *, Attribute>> seen;
  WalkResult result = module.walk([&](Operation *op) {
    Attribute name = op->getAttr(SymbolTable::getSymbolAttrName());
    return WalkResult(
        success(!name || seen.insert({op->getParentOp(), name}).second));
  });
  return result.wasInterrupted();
}

void Chunk::analyze(const AnalysisOptions &options) {
  // An MLIR with assertions aborts if a parser that keeps its state meets a
  // symbol twice.
  constexpr bool kHasAssertions = LLVM_ENABLE_ABI_BREAKING_CHECKS != 0;
  if (kHasAssertions && (!parse(nullptr) ||
                         (redefinesSymbol(*module) && failed(verify(*module)))))
    return;
  if (parse(&parsed) && succeeded(verify(*module)))
    analysis = NameAnalysis::solve(*module, options);
}

/// The token at `location`, if that is in this chunk.
std::optional<Range> Chunk::getRange(Location location) {
  auto file = location->findInstanceOf<FileLineColLoc>();
  if (!file || file.getFilename() != kDocument)
    return std::nullopt;
  SMLoc loc =
      sources.FindLocForLineAndColumn(1, file.getLine(), file.getColumn());
  if (!loc.isValid())
    return std::nullopt;
  size_t end = start + part.size();
  if (getOffset(loc) < end)
    end = std::min(end,
                   getOffset(mlir::lsp::convertTokenLocToRange(loc, ".").End));
  return Range(text.getPosition(getOffset(loc)), text.getPosition(end));
}

/// A location in a real file, such as one of schemas.
static std::optional<json::Value> getOtherFile(Location location) {
  auto file = location->findInstanceOf<FileLineColLoc>();
  SmallString<128> path;
  if (!file || llvm::sys::fs::real_path(file.getFilename().strref(), path))
    return std::nullopt;
  auto uri = llvm::expectedToOptional(llvm::lsp::URIForFile::fromFile(path));
  if (!uri)
    return std::nullopt;
  Position position(std::max(file.getLine(), 1U) - 1,
                    std::max(file.getColumn(), 1U) - 1);
  // Upstream's `toJSON` would only borrow the text of the URI.
  return json::Object{{"uri", uri->uri().str()}, {"range", Range(position)}};
}

json::Value Chunk::describe(Diagnostic &diag, StringRef uri) {
  std::optional<Range> own = getRange(diag.getLocation());
  Range range = own.value_or(text.getPosition(start));
  json::Array related;
  auto relate = [&](Diagnostic &note) {
    json::Value location = json::Object{{"uri", uri}, {"range", range}};
    if (std::optional<Range> here = getRange(note.getLocation()))
      (*location.getAsObject())["range"] = *here;
    else if (auto elsewhere = getOtherFile(note.getLocation()))
      location = *elsewhere;
    related.push_back(json::Object{{"location", std::move(location)},
                                   {"message", toUTF8(note.str())}});
  };
  if (!own && getOtherFile(diag.getLocation()))
    relate(diag);
  llvm::for_each(diag.getNotes(), relate);

  DiagnosticSeverity kind = diag.getSeverity();
  json::Object result = makeDiagnostic(
      range,
      kind == DiagnosticSeverity::Error     ? Severity::Error
      : kind == DiagnosticSeverity::Warning ? Severity::Warning
                                            : Severity::Information,
      diag.str());
  if (!related.empty())
    result["relatedInformation"] = std::move(related);
  return result;
}

/// As in "`[N, C]` or `[B, C]`", where callers differ. Empty for a value that
/// has no dimensions.
std::string Chunk::describeNames(Value value) {
  Operation *body = value.getParentBlock()->getParentOp();
  while (!namings.contains(body))
    body = body->getParentOp();
  SmallVector<std::string> texts;
  for (BodyNames names : namings[body])
    for (const std::string &text : names.describe(value))
      if (std::string quoted = "`" + text + "`";
          text != "[]" && !llvm::is_contained(texts, quoted))
        texts.push_back(quoted);
  return llvm::join(texts, " or ");
}

void Chunk::addMentions(json::Array &mentions) {
  if (!analysis)
    return;
  for (Operation *body : analysis->getBodies())
    namings[body] = analysis->getNames(body);
  auto add = [&](SMRange range, const std::string &names) {
    if (range.isValid() && !names.empty())
      mentions.push_back(json::Array{getOffset(range.Start),
                                     getOffset(range.End), "Names: " + names});
  };
  // The values share one identifier, and a use picks one as in `%r#1`.
  auto addGroup = [&](const AsmParserState::SMDefinition &definition,
                      ValueRange values) {
    SmallVector<std::string, 1> names, numbered;
    for (auto [index, value] : llvm::enumerate(values))
      if (!names.emplace_back(describeNames(value)).empty())
        numbered.push_back(llvm::formatv("#{0} {1}", index, names.back()));
    add(definition.loc,
        names.size() == 1 ? names[0] : llvm::join(numbered, "; "));
    for (SMRange use : definition.uses) {
      StringRef rest = text.str().substr(getOffset(use.End));
      size_t index = 0, before = rest.size();
      if (rest.consume_front("#") && !rest.consumeInteger(10, index))
        use.End =
            SMLoc::getFromPointer(use.End.getPointer() + before - rest.size());
      if (index < names.size())
        add(use, names[index]);
    }
  };

  for (const auto &op : parsed.getOpDefs()) {
    ResultRange results = op.op->getResults();
    for (const auto &group : llvm::reverse(op.resultGroups)) {
      addGroup(group.definition, results.drop_front(group.startIndex));
      results = results.take_front(group.startIndex);
    }
  }
  for (const auto &block : parsed.getBlockDefs())
    for (auto [argument, definition] :
         llvm::zip(block.block->getArguments(), block.arguments))
      addGroup(definition, argument);
}

/// Calls `visit` for each chunk in a child process, and returns what it adds.
static llvm::Expected<json::Array>
collect(const Text &text, const DialectRegistry &registry,
        function_ref<void(Chunk &, MLIRContext &, json::Array &)> visit) {
  int file = memfd_create("answer", MFD_CLOEXEC);
  if (file < 0)
    return llvm::errorCodeToError(llvm::errnoAsErrorCode());
  llvm::raw_fd_ostream stream(file, /*shouldClose=*/true);

  auto work = [&] {
    MLIRContext context(registry, MLIRContext::Threading::DISABLED);
    context.allowUnregisteredDialects();
    context.printOpOnDiagnostic(false);
    ScopedDiagnosticHandler ignore(&context, [](Diagnostic &) {});
    json::Array found;
    for (StringRef part : llvm::split(text.str(), kDefaultSplitMarker)) {
      Chunk chunk(text, part, context);
      visit(chunk, context, found);
    }
    stream << json::Value(std::move(found));
    stream.flush();
  };
  // Far more than any valid document needs.
  size_t size = text.str().size();
  llvm::Expected<bool> hasFinished =
      survives(10 + (size >> 16), (size_t{1} << 31) + 1024 * size, work);
  if (!hasFinished)
    return hasFinished.takeError();
  if (!*hasFinished)
    return llvm::createStringError(
        "MLIR crashed on it, or ran out of time or memory; an op is probably "
        "malformed");
  auto answer = llvm::MemoryBuffer::getOpenFile(file, "answer", -1);
  if (!answer)
    return llvm::errorCodeToError(answer.getError());
  llvm::Expected<json::Value> value = json::parse((*answer)->getBuffer());
  if (!value)
    return value.takeError();
  return std::move(*value->getAsArray());
}

Inspector::Report Inspector::check(const Text &text, StringRef uri) const {
  auto refuse = [](Position position, StringRef message) {
    return Report{
        json::Array{makeDiagnostic(position, Severity::Error, message)},
        /*isReadable=*/false};
  };
  MLIRContext bare(MLIRContext::Threading::DISABLED);
  llvm::Expected<Source> source =
      checkSource(llvm::MemoryBuffer::getMemBuffer(text.str(), ""), bare);
  if (!source) {
    // It reads ":LINE:COLUMN: error: MESSAGE".
    std::string error = toString(source.takeError());
    auto [place, message] = StringRef(error).split(": error: ");
    auto [line, column] = place.substr(1).split(':');
    Position position(1, 1);
    (void)llvm::to_integer(line, position.line);
    (void)llvm::to_integer(column, position.character);
    return refuse({position.line - 1, position.character - 1}, message);
  }

  llvm::Expected<json::Array> diagnostics =
      collect(text, registry,
              [&](Chunk &chunk, MLIRContext &context, json::Array &found) {
                ScopedDiagnosticHandler record(&context, [&](Diagnostic &diag) {
                  found.push_back(chunk.describe(diag, uri));
                });
                chunk.analyze(options);
              });
  if (!diagnostics)
    return refuse({}, "cannot check this document: " +
                          toString(diagnostics.takeError()));
  return {std::move(*diagnostics), /*isReadable=*/true};
}

std::vector<Mention> Inspector::findMentions(const Text &text) const {
  std::optional<json::Array> entries = llvm::expectedToOptional(collect(
      text, registry, [&](Chunk &chunk, MLIRContext &, json::Array &found) {
        chunk.analyze(options);
        chunk.addMentions(found);
      }));
  std::vector<Mention> mentions;
  if (!entries)
    return mentions;
  for (const json::Value &entry : *entries) {
    const json::Array &fields = *entry.getAsArray();
    mentions.push_back({*fields[0].getAsUINT64(), *fields[1].getAsUINT64(),
                        fields[2].getAsString()->str()});
  }
  return mentions;
}
