# Run by cpack. It puts the shared libraries that whyslow needs into the tarball, with their copyright files.
if(NOT CPACK_GENERATOR STREQUAL "TGZ")
  return()
endif()

set(tree "${CPACK_TEMPORARY_DIRECTORY}")
# Every system has its own C and C++ libraries.
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "${tree}/bin/whyslow" RESOLVED_DEPENDENCIES_VAR libraries
     PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so")
file(MAKE_DIRECTORY "${tree}/lib/whyslow/runtime")
foreach(library IN LISTS libraries)
  get_filename_component(name "${library}" NAME)
  file(REAL_PATH "${library}" file)
  file(COPY_FILE "${file}" "${tree}/lib/whyslow/runtime/${name}")
  execute_process(COMMAND dpkg-query --search "*/${name}" OUTPUT_VARIABLE owner ERROR_QUIET)
  string(REGEX MATCH "^[^:]+" package "${owner}")
  if(EXISTS "/usr/share/doc/${package}/copyright")
    file(COPY_FILE "/usr/share/doc/${package}/copyright" "${tree}/lib/whyslow/runtime/${package}.copyright")
  endif()
endforeach()
