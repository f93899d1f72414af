// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Checks of a program before MLIR's parser sees it.

#include "named/Support/Source.h"

#include "IteratorTypes.h"
#include "named/Support/ReadFile.h"
#include "named/Support/Stack.h"
#include "named/Support/Trial.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/TensorEncoding.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Support/ToolUtilities.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::named;

namespace {

/// Measures the nesting of brackets in text. A use of an alias counts as the
/// brackets of its definition, since a chain of aliases nests without any.
class TextScanner {
public:
  explicit TextScanner(StringRef text) : text(text) {}

  /// The offset at which nesting first exceeds the limit.
  std::optional<size_t> findExcess() {
    while (position < text.size()) {
      size_t start = position;
      size_t depth = scanToken();
      if (depth > kMaxNesting)
        return start;
      if (aliasDepth)
        *aliasDepth = std::max(*aliasDepth, depth);
    }
    return std::nullopt;
  }

private:
  /// Advances, and returns the depth that the token reaches if it opens any.
  size_t scanToken() {
    char c = text[position++];
    switch (c) {
    case '<':
      if (consume('='))
        return 0;
      [[fallthrough]];
    case '(':
    case '[':
    case '{':
      open.push_back({c, getDepth() + 1});
      return getDepth();
    case '>':
      if (isInside('<'))
        open.pop_back();
      return 0;
    case ')':
    case ']':
    case '}':
      while (!open.empty() && open.pop_back_val().bracket == '<') {
      }
      return 0;
    case ',':
      if (!open.empty())
        open.back().operators = 0;
      return 0;
    case '-':
      return consume('>') ? 0 : countOperator();
    case '+':
    case '*':
      return countOperator();
    case 'c':
    case 'f':
    case 'm':
      return isInside('(') && isAtAffineKeyword() ? countOperator() : 0;
    case '"':
      skipString();
      return 0;
    case '/':
      if (consume('/'))
        position = std::min(text.find_first_of("\r\n", position), text.size());
      return 0;
    case '\n':
      if (open.empty() && aliasDepth && *aliasDepth > 0)
        aliasDepth = nullptr;
      return 0;
    case '#':
    case '!':
      return scanAlias();
    default:
      return 0;
    }
  }

  size_t getDepth() const {
    return open.empty() ? 0 : open.back().depth + open.back().operators;
  }

  bool isInside(char bracket) const {
    return !open.empty() && open.back().bracket == bracket;
  }

  bool isAtAffineKeyword() const {
    StringRef rest = text.substr(position - 1);
    return rest.starts_with("mod") || rest.starts_with("floordiv") ||
           rest.starts_with("ceildiv");
  }

  /// An affine expression is parsed one level deeper for each operator.
  size_t countOperator() {
    if (!isInside('('))
      return 0;
    ++open.back().operators;
    return getDepth();
  }

  bool consume(char c) {
    bool found = position < text.size() && text[position] == c;
    position += found;
    return found;
  }

  void skipString() {
    while (position < text.size() && text[position] != '\n' && !consume('"'))
      position += text[position] == '\\' ? 2 : 1;
  }

  size_t scanAlias() {
    size_t start = position - 1;
    while (position < text.size() &&
           (llvm::isAlnum(text[position]) ||
            StringRef("_$.").contains(text[position])))
      ++position;
    StringRef name = text.slice(start, position);
    if (!open.empty() || !text.substr(position).ltrim().starts_with('='))
      return getDepth() + aliases.lookup(name);
    aliasDepth = &(aliases[name] = 0);
    return 0;
  }

  struct Level {
    char bracket;
    size_t depth;
    size_t operators = 0;
  };

  StringRef text;
  size_t position = 0;
  SmallVector<Level> open;
  llvm::StringMap<size_t> aliases;
  /// Of the alias being defined.
  size_t *aliasDepth = nullptr;
};

/// Measures the nesting of regions, attributes and types in parsed IR, and
/// reports the tensor types whose names do not fit their rank.
class IRScanner {
public:
  bool exceeds(Block &block, unsigned depth) {
    auto isTooDeep = [&](auto element) {
      return measure(element, 0) > kMaxNesting;
    };
    if (llvm::any_of(block.getArgumentTypes(), isTooDeep))
      return true;
    for (Operation &op : block) {
      current = &op;
      if (isTooDeep(Attribute(op.getAttrDictionary())) ||
          isTooDeep(Attribute(op.getLoc())) ||
          llvm::any_of(op.getResultTypes(), isTooDeep))
        return true;
      for (Region &region : op.getRegions())
        for (Block &nested : region)
          if (depth > kMaxNesting || exceeds(nested, depth + 1))
            return true;
    }
    return false;
  }

private:
  /// Upstream does this for text, but not for bytecode.
  void verifyEncoding(Type type) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    if (!tensor)
      return;
    if (auto encoding =
            dyn_cast_if_present<VerifiableTensorEncoding>(tensor.getEncoding()))
      (void)encoding.verifyEncoding(tensor.getShape(), tensor.getElementType(),
                                    [&] { return current->emitError(); });
  }

  template <typename AttrOrType>
  unsigned measure(AttrOrType element, unsigned depth) {
    // Returning here gives the outermost element a height over the limit.
    if (depth > kMaxNesting)
      return 0;
    auto [known, isNew] = heights.try_emplace(element.getAsOpaquePointer(), 0);
    if (!isNew)
      return known->second;
    if constexpr (std::is_base_of_v<Type, AttrOrType>)
      verifyEncoding(element);
    unsigned height = 0;
    auto visit = [&](auto nested) {
      height = std::max(height, 1 + measure(nested, depth + 1));
    };
    element.walkImmediateSubElements(visit, visit);
    return heights[element.getAsOpaquePointer()] = height;
  }

  Operation *current = nullptr;
  DenseMap<const void *, unsigned> heights;
};

} // namespace

static std::string describeNesting() {
  return "nesting is deeper than the limit of " + std::to_string(kMaxNesting);
}

/// Finds the faults that MLIR's bytecode reader lets through, which show only
/// once the file is read. It is read here unverified, on a stack that holds any
/// nesting a file of its size can encode.
static std::optional<std::string>
findBytecodeFault(llvm::MemoryBufferRef buffer, MLIRContext &context) {
  constexpr size_t kStackPerByte = 256;
  size_t stackBytes = std::min(
      (4 << 20) + buffer.getBufferSize() * kStackPerByte, size_t{1} << 31);
  std::optional<std::string> fault;
  bool wasAllowed = context.allowsUnregisteredDialects();
  context.allowUnregisteredDialects();
  llvm::Error error = withStack(stackBytes, [&] {
    ScopedDiagnosticHandler record(&context, [&](Diagnostic &diag) {
      if (fault)
        return;
      fault = diag.str();
      if (auto file = dyn_cast<FileLineColLoc>(diag.getLocation()))
        *fault +=
            llvm::formatv(" (at {0}:{1}:{2})", file.getFilename().strref(),
                          file.getLine(), file.getColumn());
    });
    Block block;
    ParserConfig config(&context, /*verifyAfterParse=*/false);
    bool isRead = succeeded(readBytecodeFile(buffer, &block, config));
    // The real parse reports what the reader finds.
    fault.reset();
    if (isRead && IRScanner().exceeds(block, 0))
      fault = describeNesting();
    return llvm::Error::success();
  });
  context.allowUnregisteredDialects(wasAllowed);
  return error ? toString(std::move(error)) : fault;
}

static llvm::Error makeError(const Twine &location, const Twine &message) {
  return llvm::createStringError(location + ": error: " + message);
}

constexpr StringLiteral kByteOrderMark = "\xEF\xBB\xBF";

static llvm::Error checkText(StringRef name, StringRef text) {
  auto errorAt = [&](size_t offset, const Twine &message) {
    StringRef before = text.take_front(offset);
    size_t column = offset - (before.rfind('\n') + 1) + 1;
    return makeError(name + ":" + Twine(before.count('\n') + 1) + ":" +
                         Twine(column),
                     message);
  };
  if (llvm::hasUTF16ByteOrderMark({text.data(), text.size()}) ||
      text.take_front(2).contains('\0'))
    return errorAt(0, "the file is UTF-16 or UTF-32 text; save it as UTF-8");
  text.consume_front(kByteOrderMark);
  if (std::optional<size_t> offset = TextScanner(text).findExcess())
    return errorAt(*offset, describeNesting());
  if (std::optional<size_t> offset = findBadIteratorType(text))
    return errorAt(*offset, "expected a string, such as \"parallel\", as an "
                            "entry of 'iterator_types'");
  return llvm::Error::success();
}

constexpr StringLiteral kMaps = "indexing_maps";

bool named::needsTrial(llvm::MemoryBufferRef source) {
  if (isBytecode(source))
    return true;
  // The verifier of `linalg.generic` checks its maps before it uses them.
  StringRef text = source.getBuffer();
  for (size_t at = 0; (at = text.find(kMaps, at)) != StringRef::npos; ++at)
    if (!text.take_front(at).ends_with("linalg.generic {"))
      return true;
  return false;
}

/// Verifies one of each kind of op with indexing maps.
static void verifyMaps(Block &block) {
  DenseSet<std::tuple<OperationName, Attribute, Type>> seen;
  // Named ops may also carry `linalg.memoized_indexing_maps`.
  auto isMaps = [](NamedAttribute attr) {
    return attr.getName().strref().contains(kMaps);
  };
  block.walk([&](Operation *op) {
    DictionaryAttr attrs = op->getAttrDictionary();
    if (llvm::any_of(attrs, isMaps) &&
        seen.insert({op->getName(), attrs,
                     FunctionType::get(op->getContext(), op->getOperandTypes(),
                                       op->getResultTypes())})
            .second)
      (void)verify(op);
  });
}

llvm::Error named::tryReading(llvm::MemoryBufferRef source,
                              const DialectRegistry &registry) {
  if (!needsTrial(source))
    return llvm::Error::success();
  bool isText = !isBytecode(source);
  if (isText)
    if (llvm::Error error =
            checkText(source.getBufferIdentifier(), source.getBuffer()))
      return error;
  auto read = [&] {
    MLIRContext context(registry, MLIRContext::Threading::DISABLED);
    context.allowUnregisteredDialects();
    ScopedDiagnosticHandler ignore(&context, [](Diagnostic &) {});
    if (isText) {
      StringRef text = source.getBuffer();
      text.consume_front(kByteOrderMark);
      // The process ends without freeing these.
      for (StringRef part : llvm::split(text, kDefaultSplitMarker))
        if (auto *block = new Block; succeeded(parseSourceString(
                part.str(), block,
                ParserConfig(&context, /*verifyAfterParse=*/false))))
          verifyMaps(*block);
    } else if (Block block; !findBytecodeFault(source, context)) {
      (void)readBytecodeFile(source, &block, ParserConfig(&context));
    }
  };
  // Far more than any valid file needs.
  size_t size = source.getBufferSize();
  llvm::Expected<bool> isSafe =
      survives(2 + (size >> 17), (size_t{1} << 30) + 1024 * size, read);
  if (isSafe && *isSafe)
    return llvm::Error::success();
  return makeError(source.getBufferIdentifier(),
                   !isSafe  ? "cannot start a process to check the program: " +
                                  toString(isSafe.takeError())
                   : isText ? "MLIR crashes on this program; an op is "
                              "malformed, probably in its 'indexing_maps'"
                            : "the bytecode is damaged");
}

llvm::Expected<Source> named::checkSource(Source source,
                                          const DialectRegistry &registry) {
  if (llvm::Error error = tryReading(*source, registry))
    return error;
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.printOpOnDiagnostic(false);
  return checkSource(std::move(source), context);
}

llvm::Expected<Source> named::checkSource(Source source, MLIRContext &context) {
  StringRef name = source->getBufferIdentifier();
  StringRef text = source->getBuffer();
  if (isBytecode(*source)) {
    if (std::optional<std::string> fault = findBytecodeFault(*source, context))
      return makeError(name, *fault);
    return source;
  }
  if (llvm::Error error = checkText(name, text))
    return error;
  if (text.consume_front(kByteOrderMark))
    return llvm::MemoryBuffer::getMemBufferCopy(text, name);
  return source;
}

llvm::Expected<Source> named::readSource(StringRef path,
                                         const DialectRegistry &registry) {
  llvm::Expected<Source> source = readFile(path);
  if (!source)
    return makeError(path, "cannot read: " + toString(source.takeError()));
  return checkSource(std::move(*source), registry);
}
