set(LLVM_TARGET_DEFINITIONS NamedBase.td)
mlir_tablegen(NamedDialect.h.inc -gen-dialect-decls -dialect=named)
mlir_tablegen(NamedDialect.cpp.inc -gen-dialect-defs -dialect=named)
mlir_tablegen(NamedAttrs.h.inc -gen-attrdef-decls -attrdefs-dialect=named)
mlir_tablegen(NamedAttrs.cpp.inc -gen-attrdef-defs -attrdefs-dialect=named)

set(LLVM_TARGET_DEFINITIONS NamedInterfaces.td)
mlir_tablegen(NamedEnums.h.inc -gen-enum-decls)
mlir_tablegen(NamedEnums.cpp.inc -gen-enum-defs)
mlir_tablegen(NamedInterfaces.h.inc -gen-op-interface-decls)
mlir_tablegen(NamedInterfaces.cpp.inc -gen-op-interface-defs)

foreach(family Collective Contraction Control Creation Indexing Layer Naming
    Order Pointwise Random Reduction Shape Window)
  set(LLVM_TARGET_DEFINITIONS ${family}Ops.td)
  mlir_tablegen(${family}Ops.h.inc -gen-op-decls)
  mlir_tablegen(${family}Ops.cpp.inc -gen-op-defs)
endforeach()

add_public_tablegen_target(NamedDialectIncGen)
add_dependencies(NamedHeaders NamedDialectIncGen)
