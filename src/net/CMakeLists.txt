tally_library(net LIBS tally_engine Boost::headers)
