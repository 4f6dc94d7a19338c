tally_library(engine
  LIBS tally_store absl::inlined_vector absl::synchronization spdlog::spdlog Threads::Threads
  TEST_LIBS tally_engine_testing)
