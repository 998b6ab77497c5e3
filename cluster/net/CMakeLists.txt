find_package(Boost 1.81 CONFIG REQUIRED)
regent_library(net PUBLIC regent_sys PRIVATE Boost::headers)
target_compile_definitions(regent_net PRIVATE BOOST_ASIO_NO_DEPRECATED BOOST_ASIO_DISABLE_CO_AWAIT)
