function(keyon_embed_directives symbol contents)
  set(source ${PROJECT_BINARY_DIR}/embedded/${symbol}.S)
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS "${ARGN}")
  configure_file(${PROJECT_SOURCE_DIR}/cmake/embed.S.in ${source} @ONLY)
  target_sources(keyon_host PRIVATE ${source})
endfunction()

# keyon_embed(SYMBOL [PATH...]) builds files into the tool, end to end; see src/base/embedded.h.
# Without PATH the result is empty, which is how a missing cross compiler shows.
function(keyon_embed symbol)
  foreach(file ${ARGN})
    get_filename_component(path ${file} ABSOLUTE)
    string(APPEND directives ".incbin \"${path}\"\n")
    list(APPEND paths ${path})
  endforeach()
  keyon_embed_directives(${symbol} "${directives}" ${paths})
endfunction()

# The same for absolute paths of text files: each one's name and then its text, as C strings.
function(keyon_embed_named symbol)
  foreach(path ${ARGN})
    get_filename_component(name ${path} NAME)
    string(APPEND directives ".asciz \"${name}\"\n.incbin \"${path}\"\n.byte 0\n")
  endforeach()
  keyon_embed_directives(${symbol} "${directives}" ${ARGN})
endfunction()
