tally_library(google_api LIBS tally_fetch tally_store)
