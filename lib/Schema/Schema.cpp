// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Properties that are derived from a parsed schema.

#include "named/Schema/Schema.h"

using namespace mlir;
using namespace mlir::named;

const SchemaType &SchemaType::getRequired() const {
  const SchemaType *type = this;
  while (type->kind == Optional)
    type = &type->elements.front();
  return *type;
}

std::optional<int32_t> SchemaArgument::getListSize() const {
  return type.getRequired().size;
}

/// Annotations inside a tuple, `Dict`, `Union`, `Future`, `Await` or `RRef` say
/// nothing about the whole.
static std::optional<SchemaAlias> getAliasOf(const SchemaType &whole) {
  const SchemaType &type = whole.getRequired();
  if (type.alias || type.kind != SchemaType::List)
    return type.alias;
  std::optional<SchemaAlias> inner = getAliasOf(type.elements.front());
  if (!inner)
    return std::nullopt;
  return SchemaAlias{{}, {}, inner->isWrite};
}

std::optional<SchemaAlias> SchemaArgument::getAlias() const {
  return getAliasOf(type);
}

bool SchemaArgument::isWritten() const {
  std::optional<SchemaAlias> alias = getAlias();
  return alias && alias->isWrite;
}
