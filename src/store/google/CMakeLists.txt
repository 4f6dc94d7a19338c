tally_library(google LIBS tally_google_api spdlog::spdlog)
