tally_library(store LIBS tally_core)
