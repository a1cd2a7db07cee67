whyslow_test(jvm whyslow_jvm whyslow_harness)
add_dependencies(jvm_test whyslow)

find_package(Java 17 COMPONENTS Development Runtime)
if(Java_FOUND)
  set(classes ${CMAKE_CURRENT_BINARY_DIR}/classes)
  add_custom_command(OUTPUT ${classes}/Subjects.class DEPENDS programs/Subjects.java
                     COMMAND ${Java_JAVAC_EXECUTABLE} -d ${classes} ${CMAKE_CURRENT_SOURCE_DIR}/programs/Subjects.java)
  add_custom_target(java_subjects DEPENDS ${classes}/Subjects.class)
  add_dependencies(jvm_test java_subjects)
  target_compile_definitions(jvm_test PRIVATE WHYSLOW_JAVA="${Java_JAVA_EXECUTABLE}" WHYSLOW_CLASSES="${classes}")
else()
  target_compile_definitions(jvm_test PRIVATE WHYSLOW_JAVA="" WHYSLOW_CLASSES="")
endif()
