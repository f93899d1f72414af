# A C program that checks the names in a file.
#
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX
#   cmake --build build
#   build/check-names ../plugin/mistake.mlir

cmake_minimum_required(VERSION 3.20)
project(CheckNames LANGUAGES C)

find_package(Named 0.1 REQUIRED CONFIG)

add_executable(check-names check-names.c)
target_link_libraries(check-names PRIVATE Named::C)
