tally_library(live LIBS tally_net)
