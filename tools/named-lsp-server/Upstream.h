// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// MLIR's own language server, which answers all that is not about names.

#ifndef NAMED_TOOLS_LSP_UPSTREAM_H
#define NAMED_TOOLS_LSP_UPSTREAM_H

#include "Text.h"

namespace mlir::named {

/// With this as its only argument, the tool is upstream's server.
constexpr llvm::StringLiteral kUpstreamFlag = "--upstream";

/// That server offers nothing but its `main`, so it runs as a child process. It
/// starts when it is needed, and again after a crash.
class Upstream {
public:
  Upstream();
  ~Upstream();

  /// The parameters of the editor's `initialize`, and the reply to them.
  llvm::Expected<json::Value> initialize(json::Value parameters);

  /// Sends a request, after `text` if it is about a document that the child
  /// has not seen.
  llvm::Expected<json::Value> call(llvm::StringRef method,
                                   json::Value parameters,
                                   llvm::StringRef uri = "",
                                   const Text *text = nullptr);

  /// For a document that has changed or closed.
  void forget(llvm::StringRef uri);

private:
  class Child;

  llvm::Expected<json::Value> start();

  json::Value initialization = json::Object();
  std::unique_ptr<Child> child;
};

} // namespace mlir::named

#endif // NAMED_TOOLS_LSP_UPSTREAM_H
