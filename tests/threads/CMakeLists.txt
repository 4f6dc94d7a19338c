# Compiled in every build, so that it cannot rot, and linked only under ThreadSanitizer.
add_library(abseil_locks OBJECT EXCLUDE_FROM_ALL abseil_locks.cc)
target_link_libraries(abseil_locks PRIVATE absl::synchronization)
add_dependencies(tests abseil_locks)
if(TALLY_SANITIZE STREQUAL "thread")
  foreach(layer tally_engine tally_embedded tally_postgres)
    target_link_libraries(${layer} INTERFACE $<TARGET_OBJECTS:abseil_locks>)
  endforeach()
endif()
