tally_library(engine LIBS tally_store spdlog::spdlog Threads::Threads)
