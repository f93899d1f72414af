add_subdirectory(Decompose)
add_subdirectory(Grad)
add_subdirectory(Shard)
add_subdirectory(Vmap)

add_named_library(NamedTransforms USES NamedGrad NamedShard NamedVmap)
