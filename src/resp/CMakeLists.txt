tally_library(resp LIBS tally_net)
