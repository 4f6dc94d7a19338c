tally_library(google_testing TEST_ONLY LIBS tally_google)
