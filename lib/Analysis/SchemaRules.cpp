// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Reads schemas from attributes and files, and fits ops to them.

#include "named/Analysis/SchemaRules.h"

#include "named/Dialect/Named/IR/NamedDialect.h"
#include "named/Schema/SchemaRule.h"
#include "named/Support/ReadFile.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"

#include <numeric>

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;
using llvm::formatv;

/// `my::add.out` is the op, or the function, `my.add.out`.
static StringAttr getOpName(MLIRContext *context, StringRef name) {
  return StringAttr::get(context, llvm::join(llvm::split(name, "::"), "."));
}

//===----------------------------------------------------------------------===//
// Loading
//===----------------------------------------------------------------------===//

class SchemaRules::Loader {
public:
  explicit Loader(ModuleOp module) : module(module) {}

  void readFile(StringRef path);
  void readAttributes(Operation *op);

  SchemaRules loaded;
  bool isValid = true;

private:
  /// Text that holds schemas: the file `path`, or else an attribute of `scope`.
  struct Source {
    Operation *scope;
    StringRef text;
    StringAttr path = {};
  };

  void readOne(Operation *op, StringAttr text);
  void add(Schema schema, const Source &source);
  Location locate(const Source &source, size_t offset) const;
  void report(llvm::Error error, const Source &source);
  InFlightDiagnostic fail(Location loc) {
    isValid = false;
    return emitError(loc);
  }

  ModuleOp module;
  SmallVector<std::unique_ptr<llvm::MemoryBuffer>> files;
  DenseMap<const SchemaRule *, Source> sources;
};

Location SchemaRules::Loader::locate(const Source &source,
                                     size_t offset) const {
  if (!source.path)
    return source.scope->getLoc();
  SchemaError place(source.text, offset, {});
  return FileLineColLoc::get(source.path, place.line, place.column);
}

void SchemaRules::Loader::report(llvm::Error error, const Source &source) {
  llvm::handleAllErrors(std::move(error), [&](const SchemaError &mistake) {
    InFlightDiagnostic diag = fail(locate(source, mistake.offset));
    // No location can point into an attribute, so the message shows the place.
    if (!source.path) {
      diag << "invalid schema: " << mistake.message();
      return;
    }
    diag << mistake.problem;
    if (!mistake.suggestion.empty())
      diag.attachNote() << mistake.suggestion;
  });
}

void SchemaRules::Loader::add(Schema schema, const Source &source) {
  llvm::Expected<SchemaRule> rule =
      SchemaRule::create(std::move(schema), source.text);
  if (!rule)
    return report(rule.takeError(), source);
  StringAttr name;
  if (isa<ModuleOp>(source.scope))
    name = getOpName(module.getContext(), rule->getName());
  std::shared_ptr<SchemaRule> &entry = loaded.rules[{source.scope, name}];
  if (entry) {
    InFlightDiagnostic diag = fail(locate(source, rule->getSchema().offset));
    diag << "the op '" << rule->getName() << "' is declared twice";
    diag.attachNote(locate(sources.at(entry.get()), entry->getSchema().offset))
        << "first as " << entry->getSchema().str();
    return;
  }
  entry = std::make_shared<SchemaRule>(std::move(*rule));
  sources.try_emplace(entry.get(), source);
}

void SchemaRules::Loader::readFile(StringRef path) {
  auto name = StringAttr::get(module.getContext(), path);
  llvm::Expected<FileContents> file = named::readFile(path);
  if (!file) {
    fail(module.getLoc()) << "cannot read the schemas in '" << path
                          << "': " << toString(file.takeError());
    return;
  }
  Source source{module, files.emplace_back(std::move(*file))->getBuffer(),
                name};
  llvm::Expected<std::vector<Schema>> schemas = parseSchemas(source.text);
  if (!schemas)
    return report(schemas.takeError(), source);
  for (Schema &schema : *schemas)
    add(std::move(schema), source);
}

void SchemaRules::Loader::readOne(Operation *op, StringAttr text) {
  llvm::Expected<Schema> schema = parseSchema(text);
  if (!schema)
    return report(schema.takeError(), {op, text});
  add(std::move(*schema), {op, text});
}

void SchemaRules::Loader::readAttributes(Operation *op) {
  for (NamedAttribute attr : op->getRawDictionaryAttrs()) {
    if (attr.getName() == kSchemaAttrName) {
      auto function = dyn_cast<FunctionOpInterface>(op);
      auto text = dyn_cast<StringAttr>(attr.getValue());
      if (function && function.isExternal() && text)
        readOne(op, text);
      else
        fail(op->getLoc())
            << "'" << kSchemaAttrName
            << "' must be a string, on a function without a body";
    } else if (attr.getName() == kSchemasAttrName) {
      auto list = dyn_cast<ArrayAttr>(attr.getValue());
      if (isa<ModuleOp>(op) && list &&
          llvm::all_of(list, llvm::IsaPred<StringAttr>))
        for (StringAttr text : list.getAsRange<StringAttr>())
          readOne(op, text);
      else
        fail(op->getLoc()) << "'" << kSchemasAttrName
                           << "' must be an array of strings, on a module";
    }
  }
}

FailureOr<SchemaRules> SchemaRules::load(ModuleOp module,
                                         ArrayRef<std::string> files) {
  Loader loader(module);
  for (const std::string &path : files)
    loader.readFile(path);
  // With a stack of its own, since the depth has not been checked yet.
  SmallVector<Operation *> containers{module};
  loader.readAttributes(module);
  for (size_t next = 0; next < containers.size(); ++next) {
    for (Region &region : containers[next]->getRegions()) {
      for (Operation &op : region.getOps()) {
        loader.readAttributes(&op);
        if (op.getNumRegions())
          containers.push_back(&op);
      }
    }
  }
  if (!loader.isValid)
    return failure();
  return std::move(loader.loaded);
}

//===----------------------------------------------------------------------===//
// Fitting
//===----------------------------------------------------------------------===//

namespace {
/// The arguments of a schema, or its results.
struct Side {
  ArrayRef<Slot> slots;
  unsigned firstSlot;
  size_t numEntries;
  bool isVariadic;
  /// "operand" or "result".
  StringRef noun;
  StringRef segmentsName;
};
} // namespace

static bool standsForTensor(Type type) {
  return isa<TensorType, BaseMemRefType, NoneType>(type);
}

static size_t getLeastCount(const Slot &slot) {
  return slot.isInList ? slot.listSize.value_or(0) : !slot.isOptional;
}

/// How many tensors each slot has, as `segments` says.
static RuleOr<SmallVector<size_t>> readSegments(const Side &side,
                                                ArrayRef<int32_t> segments) {
  bool isByEntry = segments.size() != side.slots.size();
  if (isByEntry && segments.size() != side.numEntries)
    return errors::Malformed{
        formatv("needs an entry in '{0}' for each of the {1} "
                "tensor types that its schema has there",
                side.segmentsName, side.slots.size())};
  SmallVector<size_t> counts;
  for (auto [index, slot] : llvm::enumerate(side.slots)) {
    int64_t count = segments[isByEntry ? slot.owner : index];
    if (count < int64_t(getLeastCount(slot)) || (count > 1 && !slot.isInList))
      return errors::Malformed{formatv("cannot have {0} {1}s for {2}", count,
                                       side.noun, slot.title)};
    counts.push_back(count);
  }
  return counts;
}

/// How many of `total` tensors each slot has. Optional ones fill from the left.
static RuleOr<SmallVector<size_t>> shareOut(const Side &side, size_t total) {
  auto counts = llvm::map_to_vector(side.slots, getLeastCount);
  auto isOpenList = [](const Slot &slot) {
    return slot.isInList && !slot.listSize;
  };
  auto isOpen = [&](const Slot &slot) {
    return slot.isInList ? isOpenList(slot) : slot.isOptional;
  };
  size_t spare =
      total - std::min(total, std::reduce(counts.begin(), counts.end()));
  if (spare && llvm::any_of(side.slots, isOpenList) &&
      llvm::count_if(side.slots, isOpen) > 1)
    return errors::Malformed{
        formatv("needs the attribute '{0}SegmentSizes', to tell which {0}s "
                "are in {1}",
                side.noun, llvm::find_if(side.slots, isOpenList)->title)};
  for (auto [count, slot] : llvm::zip_equal(counts, side.slots)) {
    if (!isOpen(slot))
      continue;
    count = slot.isInList ? spare : std::min<size_t>(spare, 1);
    spare -= count;
  }
  return SmallVector<size_t>(counts);
}

static RuleOr<SmallVector<SchemaCall::Value>>
assignSlots(Operation *op, const SchemaRule &rule, const Side &side,
            TypeRange types) {
  size_t total = llvm::count_if(types, standsForTensor);
  auto segments = op->getAttrOfType<DenseI32ArrayAttr>(side.segmentsName);
  RuleOr<SmallVector<size_t>> counts =
      segments ? readSegments(side, segments) : shareOut(side, total);
  if (!counts)
    return counts.getError();
  size_t wanted = std::reduce(counts->begin(), counts->end());
  if (total < wanted || (total > wanted && !side.isVariadic))
    return errors::Malformed{formatv(
        "has {0} tensor {1}{2}, but needs {3} for the schema {4}", total,
        side.noun, total == 1 ? "" : "s", wanted, rule.getSchema().str())};

  SmallVector<SchemaCall::Value> values;
  unsigned slot = 0;
  for (Type type : types) {
    while (slot < counts->size() && (*counts)[slot] == 0)
      ++slot;
    values.push_back({std::nullopt, type});
    if (slot < counts->size() && standsForTensor(type)) {
      values.back().slot = side.firstSlot + slot;
      --(*counts)[slot];
    }
  }
  return values;
}

const SchemaRule *SchemaRules::lookUp(Operation *op,
                                      FunctionOpInterface callee) const {
  StringAttr name = op->getName().getIdentifier();
  if (callee) {
    if (auto own = rules.find({callee, nullptr}); own != rules.end())
      return own->second.get();
    name = getOpName(op->getContext(), callee.getName());
    op = callee;
  }
  while ((op = op->getParentOfType<ModuleOp>()))
    if (auto found = rules.find({op, name}); found != rules.end())
      return found->second.get();
  return nullptr;
}

/// As the error of a rule, a mistake lets the checker go on to others.
static BoundRule refuse(const RuleError &error) {
  return [error](ArrayRef<Dims>) -> RuleOr<Signature> { return error; };
}

BoundRule SchemaRules::find(Operation *op, FunctionOpInterface callee) {
  const SchemaRule *rule = rules.empty() ? nullptr : lookUp(op, callee);
  auto hasNames = llvm::IsaPred<RankedTensorType>;
  if (!rule || (llvm::none_of(op->getOperandTypes(), hasNames) &&
                llvm::none_of(op->getResultTypes(), hasNames)))
    return BoundRule();

  const Schema &schema = rule->getSchema();
  ArrayRef<Slot> arguments = rule->getArgumentSlots();
  auto operands =
      assignSlots(op, *rule,
                  {arguments, 0, schema.arguments.size(), schema.isVararg,
                   "operand", "operandSegmentSizes"},
                  op->getOperandTypes());
  auto results = assignSlots(op, *rule,
                             {rule->getResultSlots(),
                              unsigned(arguments.size()), schema.returns.size(),
                              schema.isVarret, "result", "resultSegmentSizes"},
                             op->getResultTypes());
  if (!operands || !results)
    return refuse((operands ? results : operands).getError());
  // Those names would silently override the schema's.
  for (unsigned index : llvm::seq(callee ? callee.getNumResults() : 0))
    if (callee.getResultAttr(index, NamedDialect::kDimsAttrName))
      return refuse(errors::Malformed{
          formatv("calls @{0}, whose result #{1} has names from both a schema "
                  "and '{2}'; keep one of the two",
                  callee.getName(), index, NamedDialect::kDimsAttrName)});

  auto getAttribute = [&](StringRef name) {
    Attribute attr = op->getAttr(name);
    return attr || !callee ? attr : callee->getAttr(name);
  };
  return rule->bind(op->getContext(),
                    {std::move(*operands), std::move(*results), getAttribute});
}
