// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Starts upstream's server, and talks to it.

#include "Upstream.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Errno.h"

#include <csignal>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;
using mlir::named::Upstream;

class Upstream::Child {
public:
  Child(pid_t process, int socket, FILE *input)
      : process(process), input(input), output(socket, /*shouldClose=*/false),
        transport(input, output) {}

  ~Child() {
    kill(process, SIGKILL);
    sys::RetryAfterSignal(-1, waitpid, process, nullptr, 0);
    output.flush();
    output.clear_error();
    fclose(input);
  }

  void notify(StringRef method, json::Object document) {
    transport.notify(method,
                     json::Object{{"textDocument", std::move(document)}});
  }

  /// Drops the diagnostics that come before the reply, since ours hold them.
  Expected<json::Value> call(StringRef method, json::Value parameters) {
    transport.call(method, std::move(parameters), /*Id=*/0);
    lsp::JSONTransportInputOverFile reader(input);
    for (std::string text; succeeded(reader.readMessage(text));) {
      std::optional<json::Value> value = expectedToOptional(json::parse(text));
      json::Object *message = value ? value->getAsObject() : nullptr;
      if (!message)
        break;
      if (json::Value *result = message->get("result"))
        return std::move(*result);
      if (json::Object *error = message->getObject("error"))
        return make_error<lsp::LSPError>(
            error->getString("message").value_or("").str(),
            lsp::ErrorCode(error->getInteger("code").value_or(0)));
    }
    hasCrashed = true;
    return make_error<lsp::LSPError>("MLIR crashed on " + method.str(),
                                     lsp::ErrorCode::RequestFailed);
  }

  StringSet<> documents;
  bool hasCrashed = false;

private:
  pid_t process;
  FILE *input;
  raw_fd_ostream output;
  lsp::JSONTransport transport;
};

Upstream::Upstream() = default;
Upstream::~Upstream() = default;

Expected<json::Value> Upstream::start() {
  child.reset();
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return errorCodeToError(errnoAsErrorCode());
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int stream : {STDIN_FILENO, STDOUT_FILENO})
    posix_spawn_file_actions_adddup2(&actions, ends[1], stream);
  std::string name = "named-lsp-server", flag = kUpstreamFlag.str();
  char *arguments[] = {name.data(), flag.data(), nullptr};
  pid_t process;
  int error = posix_spawn(&process, "/proc/self/exe", &actions, nullptr,
                          arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (error) {
    close(ends[0]);
    return errorCodeToError({error, std::generic_category()});
  }
  child = std::make_unique<Child>(process, ends[0], fdopen(ends[0], "r"));
  return child->call("initialize", initialization);
}

Expected<json::Value> Upstream::initialize(json::Value parameters) {
  initialization = std::move(parameters);
  return start();
}

Expected<json::Value> Upstream::call(StringRef method, json::Value parameters,
                                     StringRef uri, const Text *text) {
  if (!child || child->hasCrashed)
    if (Error error = start().takeError())
      return error;
  if (text && child->documents.insert(uri).second) {
    child->notify("textDocument/didOpen", json::Object{{"uri", uri},
                                                       {"languageId", "mlir"},
                                                       {"version", 0},
                                                       {"text", text->str()}});
    // Waits for it, or both sides could block on writing something long.
    consumeError(child->call("$/wait", nullptr).takeError());
  }
  return child->call(method, std::move(parameters));
}

void Upstream::forget(StringRef uri) {
  if (child && child->documents.erase(uri))
    child->notify("textDocument/didClose", json::Object{{"uri", uri}});
}
