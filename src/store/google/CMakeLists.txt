tally_library(google
  LIBS tally_google_api spdlog::spdlog
  TEST_LIBS tally_contract tally_engine tally_google_testing)
