add_named_library(NamedAOT
  AheadOfTime.cpp
  CHeader.cpp
  Embedded.cpp
  Linker.cpp
  Processor.cpp

  USES NamedExecution
  LINK_COMPONENTS MC ObjCopy
)
add_dependencies(NamedAOT NamedRuntimeObject)
set(header ${PROJECT_SOURCE_DIR}/include/named/Runtime/Library.h)
set(object ${PROJECT_BINARY_DIR}/lib/Runtime/Embedded/LibraryRuntime.o)
set_source_files_properties(Embedded.cpp PROPERTIES
  COMPILE_DEFINITIONS
    "NAMED_LIBRARY_HEADER=\"${header}\";NAMED_RUNTIME_OBJECT=\"${object}\""
  OBJECT_DEPENDS "${header};${object}")
set_source_files_properties(Linker.cpp PROPERTIES
  COMPILE_DEFINITIONS NAMED_C_COMPILER="${CMAKE_C_COMPILER}")
