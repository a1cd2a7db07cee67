file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(whyslow_support STATIC ${sources})
target_link_libraries(whyslow_support PUBLIC whyslow_model fmt::fmt ${abseil_LINK_LIBRARIES} Threads::Threads)
if(WHYSLOW_SANITIZE)
  # Set here and not globally: the agent and the test subjects must stay plain.
  target_compile_options(whyslow_support PUBLIC -fsanitize=${WHYSLOW_SANITIZE} -fno-sanitize-recover=all -O1 -g1)
  target_link_options(whyslow_support PUBLIC -fsanitize=${WHYSLOW_SANITIZE})
  target_compile_definitions(whyslow_support PUBLIC WHYSLOW_SANITIZED)
endif()
