regent_library(sys PUBLIC regent_security Threads::Threads)
