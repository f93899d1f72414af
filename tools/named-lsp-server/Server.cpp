// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Keeps the open documents, and routes each of the editor's messages.

#include "Server.h"

#include "Upstream.h"
#include "named/Config.h"
#include "named/Support/ReadFile.h"

#include <deque>
#include <poll.h>
#include <unistd.h>

using namespace mlir;
using namespace mlir::named;
using llvm::lsp::Logger;
using llvm::lsp::NoParams;
using Reply = llvm::lsp::Callback<json::Value>;

namespace {

/// Parameters as they came. Upstream's types would refuse a document that is
/// not a file, such as a new one.
struct Message {
  json::Value value = nullptr;
  /// Its member `textDocument`.
  json::Object document;

  StringRef getURI() const { return document.getString("uri").value_or(""); }

  friend bool fromJSON(const json::Value &value, Message &result,
                       json::Path path) {
    const json::Object *object = value.getAsObject();
    if (!object) {
      path.report("expected object");
      return false;
    }
    result.value = value;
    if (const json::Object *document = object->getObject("textDocument"))
      result.document = *document;
    return true;
  }
};

struct Document {
  Text text;
  std::optional<int64_t> version;
  bool isChecked = false;
  bool isReadable = false;
  /// Found at the first hover.
  std::optional<std::vector<Mention>> mentions = std::nullopt;
};

/// Standard input, which tells when it is about to wait.
class Input : public llvm::lsp::JSONTransportInput {
public:
  explicit Input(std::function<void()> onIdle) : onIdle(std::move(onIdle)) {
    // `poll` would not see into a buffer.
    setvbuf(stdin, nullptr, _IONBF, 0);
  }

  bool hasError() const override { return isOverLimit || ferror(stdin); }
  bool isEndOfInput() const override { return feof(stdin); }
  LogicalResult readDelimitedMessage(std::string &) override {
    return failure();
  }
  LogicalResult readStandardMessage(std::string &message) override {
    pollfd input = {STDIN_FILENO, POLLIN, 0};
    if (poll(&input, 1, /*timeout=*/0) <= 0)
      onIdle();
    std::optional<size_t> length = readHeader();
    if (!length)
      return failure();
    message.resize(*length);
    return success(fread(message.data(), 1, *length, stdin) == *length);
  }

private:
  /// Returns the length of the content. Upstream's reader takes a header of any
  /// length, and so never ends on endless input.
  std::optional<size_t> readHeader() {
    constexpr size_t kMaxHeaderBytes = 64 << 10;
    size_t length = 0;
    std::string line;
    for (size_t count = 0; count < kMaxHeaderBytes; ++count) {
      int c = getchar();
      if (c == EOF)
        return std::nullopt;
      if (c != '\n') {
        line += static_cast<char>(c);
        continue;
      }
      StringRef field = StringRef(line).trim();
      if (field.empty() && length > kMaxStreamBytes)
        break;
      if (field.empty() && length > 0)
        return length;
      if (field.consume_front("Content-Length:"))
        (void)field.ltrim().getAsInteger(10, length);
      line.clear();
    }
    Logger::error("a message is over the limit of {0} KiB for its header, or "
                  "{1} MiB for its content",
                  kMaxHeaderBytes >> 10, kMaxStreamBytes >> 20);
    isOverLimit = true;
    return std::nullopt;
  }

  bool isOverLimit = false;
  std::function<void()> onIdle;
};

/// The requests that upstream's server answers alone.
constexpr StringLiteral kForwarded[] = {
    "textDocument/codeAction", "textDocument/completion",
    "textDocument/definition", "textDocument/documentSymbol",
    "textDocument/references", "mlir/convertFromBytecode",
    "mlir/convertToBytecode"};
constexpr StringLiteral kHover = "textDocument/hover";

class Server {
public:
  explicit Server(const Inspector &inspector) : inspector(inspector) {}
  LogicalResult run();

private:
  struct Forwarder {
    Server &server;
    StringRef method;
    void operator()(const Message &message, Reply reply) {
      reply(server.forward(method, message));
    }
  };

  void onInitialize(const Message &message, Reply reply);
  void onShutdown(const NoParams &, Reply reply) {
    checkAll();
    hasShutDown = true;
    reply(nullptr);
  }
  void onOpen(const Message &message);
  void onChange(const Message &message);
  void onSave(const Message &message);
  void onClose(const Message &message);
  void onHover(const Message &message, Reply reply);

  Document *find(const Message &message);
  void update(StringRef uri, Document document);
  /// Comes before each answer, and whenever no message waits. Edits that pile
  /// up behind a slow check thus cost one more.
  void checkAll();
  void publish(StringRef uri, std::optional<int64_t> version,
               json::Value diagnostics);
  llvm::Expected<json::Value> forward(StringRef method, const Message &message);

  const Inspector &inspector;
  llvm::lsp::JSONTransport transport{
      std::make_unique<Input>([this] { checkAll(); }), llvm::outs()};
  Upstream upstream;
  llvm::StringMap<Document> documents;
  bool hasShutDown = false;
};

} // namespace

void Server::onInitialize(const Message &message, Reply reply) {
  llvm::Expected<json::Value> result = upstream.initialize(message.value);
  if (result) {
    json::Object &answer = *result->getAsObject();
    answer["serverInfo"] =
        json::Object{{"name", "named-lsp-server"}, {"version", NAMED_VERSION}};
    (*answer.getObject("capabilities"))["textDocumentSync"] =
        json::Object{{"openClose", true},
                     {"change", int(llvm::lsp::TextDocumentSyncKind::Full)},
                     {"save", true}};
  }
  reply(std::move(result));
}

Document *Server::find(const Message &message) {
  auto found = documents.find(message.getURI());
  return found == documents.end() ? nullptr : &found->second;
}

void Server::publish(StringRef uri, std::optional<int64_t> version,
                     json::Value diagnostics) {
  json::Object parameters{{"uri", uri},
                          {"diagnostics", std::move(diagnostics)}};
  if (version)
    parameters["version"] = *version;
  transport.notify("textDocument/publishDiagnostics", std::move(parameters));
}

void Server::update(StringRef uri, Document document) {
  upstream.forget(uri);
  documents.insert_or_assign(uri, std::move(document));
}

void Server::checkAll() {
  for (auto &[uri, document] : documents) {
    if (std::exchange(document.isChecked, true))
      continue;
    Inspector::Report report = inspector.check(document.text, uri);
    document.isReadable = report.isReadable;
    json::Value diagnostics = std::move(report.diagnostics);
    document.text.convert(diagnostics, Text::Unit::UTF16, uri);
    publish(uri, document.version, std::move(diagnostics));
  }
}

void Server::onOpen(const Message &message) {
  std::optional<StringRef> text = message.document.getString("text");
  if (!text || message.getURI().empty())
    return Logger::error("didOpen needs a document with a URI and a text");
  update(message.getURI(),
         {Text(*text), message.document.getInteger("version")});
}

void Server::onChange(const Message &message) {
  Document *document = find(message);
  const json::Array *changes =
      message.value.getAsObject()->getArray("contentChanges");
  if (!document || !changes)
    return Logger::error("didChange needs an open document and its changes");
  Text text = document->text;
  for (json::Value entry : *changes) {
    // Some editors send ranges, although we ask for the whole text.
    text.convert(entry, Text::Unit::Bytes, message.getURI());
    llvm::lsp::TextDocumentContentChangeEvent change;
    json::Path::Root root;
    if (!fromJSON(entry, change, root))
      return Logger::error("didChange has a malformed change");
    if (change.range)
      change.text =
          (text.str().take_front(text.getOffset(change.range->start)) +
           change.text +
           text.str().drop_front(text.getOffset(change.range->end)))
              .str();
    text = Text(change.text);
  }
  update(message.getURI(),
         {std::move(text), message.document.getInteger("version")});
}

/// The files of schemas may have changed.
void Server::onSave(const Message &message) {
  Document *document = find(message);
  if (document && !inspector.options.schemaFiles.empty())
    update(message.getURI(), {document->text, document->version});
}

void Server::onClose(const Message &message) {
  upstream.forget(message.getURI());
  if (documents.erase(message.getURI()))
    publish(message.getURI(), std::nullopt, json::Array());
}

llvm::Expected<json::Value> Server::forward(StringRef method,
                                            const Message &message) {
  checkAll();
  Document *document = find(message);
  json::Value parameters = message.value;
  StringRef uri = message.getURI();
  if (uri.empty()) {
    // The requests about bytecode name their document directly.
    uri = message.value.getAsObject()->getString("uri").value_or("");
    if (auto found = documents.find(uri); found != documents.end())
      document = &found->second;
  }
  if (!document)
    return upstream.call(method, std::move(parameters));
  if (!document->isReadable ||
      !llvm::expectedToOptional(llvm::lsp::URIForFile::fromURI(uri)))
    return nullptr;
  document->text.convert(parameters, Text::Unit::Bytes, uri);
  llvm::Expected<json::Value> result =
      upstream.call(method, std::move(parameters), uri, &document->text);
  if (result)
    document->text.convert(*result, Text::Unit::UTF16, uri);
  return result;
}

void Server::onHover(const Message &message, Reply reply) {
  checkAll();
  Document *document = find(message);
  if (!document || !document->isReadable)
    return reply(nullptr);
  const Text &text = document->text;
  json::Value parameters = message.value;
  text.convert(parameters, Text::Unit::Bytes, message.getURI());
  llvm::lsp::Position position;
  json::Path::Root root;
  if (!json::ObjectMapper(parameters, root).map("position", position))
    return reply(llvm::make_error<llvm::lsp::LSPError>(
        toString(root.getError()), llvm::lsp::ErrorCode::InvalidParams));

  // Upstream crashes on some valid programs, as at `%b` in `%a, %b:2 = ...`.
  json::Value theirs =
      llvm::expectedToOptional(forward(kHover, message)).value_or(nullptr);
  if (!document->mentions)
    document->mentions = inspector.findMentions(text);
  size_t offset = text.getOffset(position);
  auto mention = llvm::find_if(*document->mentions, [&](const Mention &entry) {
    return entry.begin <= offset && offset <= entry.end;
  });
  if (mention == document->mentions->end())
    return reply(std::move(theirs));

  llvm::lsp::Hover hover(
      {text.getPosition(mention->begin), text.getPosition(mention->end)});
  hover.contents.value = mention->names;
  if (json::Object *object = theirs.getAsObject())
    hover.contents.value +=
        "\n\n" + object->getObject("contents")->getString("value")->str();
  json::Value result = hover;
  text.convert(result, Text::Unit::UTF16, message.getURI());
  reply(std::move(result));
}

LogicalResult Server::run() {
  llvm::lsp::MessageHandler handler(transport);
  handler.method("initialize", this, &Server::onInitialize);
  handler.method("shutdown", this, &Server::onShutdown);
  handler.method(kHover, this, &Server::onHover);
  handler.notification("textDocument/didOpen", this, &Server::onOpen);
  handler.notification("textDocument/didChange", this, &Server::onChange);
  handler.notification("textDocument/didSave", this, &Server::onSave);
  handler.notification("textDocument/didClose", this, &Server::onClose);
  std::deque<Forwarder> forwarders;
  for (StringLiteral method : kForwarded)
    handler.method(method, &forwarders.emplace_back(Forwarder{*this, method}),
                   &Forwarder::operator());

  if (llvm::Error error = transport.run(handler)) {
    Logger::error("the input ended before 'exit': {0}",
                  toString(std::move(error)));
    return failure();
  }
  return success(hasShutDown);
}

LogicalResult named::serve(const Inspector &inspector) {
  // Under which editors show bytecode as text.
  llvm::lsp::URIForFile::registerSupportedScheme("mlir.bytecode-mlir");
  return Server(inspector).run();
}
