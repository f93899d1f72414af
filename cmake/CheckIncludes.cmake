# cmake -DROOT=CHECKOUT -DLAYERS=FILE -P CheckIncludes.cmake
#
# Fails if a library includes a private header of another, or a public header of
# one that it does not use. LAYERS sets owner_PATH to the library of a folder or
# a file, and allowed_LIBRARY to all that a library uses.
cmake_minimum_required(VERSION 3.20)
include(${LAYERS})

# Sets `variable` to the library that owns `path`, if this build has it. A folder
# with a CMakeLists.txt is never part of its parent's library.
function(find_owner variable path)
  while(path AND NOT DEFINED owner_${path})
    string(REGEX REPLACE "^include/named/" "lib/" folder ${path})
    if(EXISTS ${ROOT}/${folder}/CMakeLists.txt)
      break()
    endif()
    cmake_path(GET path PARENT_PATH path)
  endwhile()
  set(${variable} ${owner_${path}} PARENT_SCOPE)
  set(${variable}_folder ${path} PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE files RELATIVE ${ROOT}
  ${ROOT}/lib/*.cpp ${ROOT}/lib/*.h ${ROOT}/include/*.h)
foreach(file ${files})
  find_owner(library ${file})
  if(NOT library)
    continue()
  endif()
  cmake_path(GET file PARENT_PATH folder)
  file(STRINGS ${ROOT}/${file} lines REGEX "^ *# *include *(\"|<named|<\\.)")
  foreach(line ${lines})
    string(REGEX REPLACE "^[^\"<]*.([^\">]*).*" "\\1" header "${line}")
    foreach(base ${folder} ${library_folder} include)
      cmake_path(SET path NORMALIZE ${base}/${header})
      if(NOT EXISTS ${ROOT}/${path})
        continue()
      endif()
      find_owner(owner ${path})
      if(path MATCHES "^lib/" AND (file MATCHES "^include/" OR NOT owner STREQUAL library))
        message(SEND_ERROR "${file} includes the private header ${path}")
      elseif(owner AND NOT owner IN_LIST allowed_${library})
        message(SEND_ERROR "${file} includes ${path}, but ${library} does not use ${owner}")
      endif()
      break()
    endforeach()
  endforeach()
endforeach()
