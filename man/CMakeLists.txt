find_program(SCDOC scdoc REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.scd)
set(tables ${PROJECT_SOURCE_DIR}/docs/configuration.md ${PROJECT_SOURCE_DIR}/docs/security.md)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WLE)
  string(REGEX MATCH "[0-9]$" section ${name})
  set(page ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_custom_command(
    OUTPUT ${page}.gz
    COMMAND awk -v docs=${PROJECT_SOURCE_DIR}/docs -f ${CMAKE_CURRENT_SOURCE_DIR}/key-tables.awk
            ${source} > ${page}.scd
    COMMAND ${SCDOC} < ${page}.scd > ${page}
    # A key or flag that is hyphenated can be neither searched for nor pasted.
    COMMAND sed -i "/^\\.TH/a .nh" ${page}
    COMMAND gzip -9nf ${page}
    DEPENDS ${source} key-tables.awk ${tables}
    VERBATIM)
  list(APPEND pages ${page}.gz)
  install(FILES ${page}.gz DESTINATION share/man/man${section})
endforeach()

add_custom_target(man DEPENDS ${pages})
# So that whoever has built the two programs can install.
add_dependencies(regent man)
