# Two libraries, so that a run for cpu or wall time pays nothing at locks and allocations.
set(time_sources agent.cpp contention.cpp emit.cpp not_for_musl.cpp processes.cpp python_tracebacks.cpp signals.cpp threads.cpp
                 harness_timer.cpp timer.cpp wakers.cpp)
add_library(whyslow_agent_time MODULE ${time_sources})
add_library(whyslow_agent_full MODULE ${time_sources} allocations.cpp allocator_entries.cpp live_blocks.cpp locks.cpp
                                      memory_maps.cpp)

foreach(agent time full)
  set(target whyslow_agent_${agent})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(${target} PRIVATE -O2 -U_FORTIFY_SOURCE -fno-exceptions -fno-rtti -fno-threadsafe-statics
                                           -fno-builtin-malloc -fno-builtin-free -fno-plt -fasynchronous-unwind-tables
                                           -fvisibility=hidden -ftls-model=initial-exec)
  # Bound at load, since the loader's lazy binding needs more stack than a small one has. No libstdc++.
  target_link_options(${target} PRIVATE LINKER:-z,now LINKER:-z,defs LINKER:--as-needed
                                        LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/not_for_musl.map)
  # One translation unit lets the wrappers inline their fast paths.
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME agent-${agent} UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
                                             LIBRARY_OUTPUT_DIRECTORY ${WHYSLOW_PRIVATE_BUILD_DIR})
  install(TARGETS ${target} DESTINATION ${WHYSLOW_PRIVATE_INSTALL_DIR})
endforeach()
