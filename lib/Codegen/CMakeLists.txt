# Headers only: the passes' declarations, and the names of the runtime's functions.
add_named_library(NamedCodegenPasses HEADERS
  named/Codegen/Passes.h named/Codegen/RuntimeSymbols.h named/Runtime/Symbols.def)

add_subdirectory(Prepare)
add_subdirectory(Fusion)
add_subdirectory(Bufferize)
add_subdirectory(Loops)
add_subdirectory(CPU)
add_subdirectory(NVPTX)
add_subdirectory(ToLLVM)
