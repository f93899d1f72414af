// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What the name analysis says about a document.

#ifndef NAMED_TOOLS_LSP_INSPECTION_H
#define NAMED_TOOLS_LSP_INSPECTION_H

#include "Text.h"
#include "named/Analysis/NameAnalysis.h"

namespace mlir::named {

/// A place where the text defines or uses a tensor.
struct Mention {
  size_t begin, end;
  /// Its names, in Markdown.
  std::string names;
};

/// Reads each document in a child process, since some of MLIR's parsers and
/// verifiers crash on a malformed op.
struct Inspector {
  const DialectRegistry &registry;
  AnalysisOptions options;

  struct Report {
    /// In the protocol's form.
    json::Array diagnostics;
    /// Whether MLIR's parser came back, with or without an error.
    bool isReadable;
  };

  Report check(const Text &text, StringRef uri) const;

  /// Of the parts of `text` that parse and verify.
  std::vector<Mention> findMentions(const Text &text) const;
};

} // namespace mlir::named

#endif // NAMED_TOOLS_LSP_INSPECTION_H
