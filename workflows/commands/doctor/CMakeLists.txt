whyslow_library(doctor whyslow_select whyslow_stats)

# The programs that the doctor profiles and times. They are built as a user's would be, without frame pointers.
foreach(linking dynamic static)
  set(target whyslow_subject_${linking})
  add_executable(${target} subject/subject.c)
  target_compile_options(${target} PRIVATE -O2 -fomit-frame-pointer -fno-optimize-sibling-calls)
  target_link_libraries(${target} PRIVATE Threads::Threads)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME subject-${linking}
                                             RUNTIME_OUTPUT_DIRECTORY ${WHYSLOW_PRIVATE_BUILD_DIR})
  install(TARGETS ${target} DESTINATION ${WHYSLOW_PRIVATE_INSTALL_DIR})
  add_dependencies(whyslow_doctor ${target})
endforeach()
target_link_options(whyslow_subject_static PRIVATE -static)
# Exported, so that their names outlast the stripping of an installed copy.
set_target_properties(whyslow_subject_dynamic PROPERTIES ENABLE_EXPORTS ON)
