regent_library(server PUBLIC regent_backend PRIVATE regent_controller regent_monitor regent_operations)

# Sets `variable` to the named files of page/, one after the other.
function(read_page_files variable)
  list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/page/)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  set(text "")
  foreach(path IN LISTS ARGN)
    file(READ ${path} content)
    string(APPEND text "${content}")
  endforeach()
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

read_page_files(page_html index.html)
read_page_files(page_css status.css)
# One script rather than modules: a browser sends an Origin with those, which the guard would
# refuse behind a proxy that ends TLS.
read_page_files(page_js dom.js words.js polling.js trust.js summary.js findings.js brokers.js
                moves.js timeline.js marks.js filter.js map.js partition.js listing.js load.js
                charts.js main.js)
configure_file(page_files.cpp.in page_files.cpp @ONLY)
target_sources(regent_server PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page_files.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/page_files.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                                       COMPILE_OPTIONS -Wno-overlength-strings)
