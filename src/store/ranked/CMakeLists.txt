tally_library(ranked LIBS tally_store absl::btree absl::function_ref)
