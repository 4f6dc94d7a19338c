tally_library(ranked LIBS tally_store absl::function_ref)
