# keyon_embed(SYMBOL [PATH]) builds a file into the tool; see src/base/embedded.h.
# Without PATH the file is empty, which is how a missing cross compiler shows.
function(keyon_embed symbol)
  set(source ${PROJECT_BINARY_DIR}/embedded/${symbol}.S)
  set(contents "")
  if(ARGC GREATER 1)
    get_filename_component(path ${ARGV1} ABSOLUTE)
    set(contents ".incbin \"${path}\"")
    set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${path})
  endif()
  configure_file(${PROJECT_SOURCE_DIR}/cmake/embed.S.in ${source} @ONLY)
  target_sources(keyon_host PRIVATE ${source})
endfunction()
