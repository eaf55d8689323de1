# cross_library(MACHINE NAME PATTERN...) makes build/MACHINE/libNAME.a. The caller sets
# MACHINE_compiler, and may set MACHINE_options and MACHINE_depends for every compilation. The other
# flags are in soundtest/MACHINE/compiler.flags.
function(cross_library machine name)
  set(directory ${PROJECT_BINARY_DIR}/${machine})
  set(flags_file ${PROJECT_SOURCE_DIR}/soundtest/${machine}/compiler.flags)
  list(TRANSFORM KEYON_INCLUDES PREPEND -I OUTPUT_VARIABLE includes)
  file(MAKE_DIRECTORY ${directory})
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${ARGN})
  foreach(source ${sources})
    string(REPLACE / - object ${source})
    set(object ${directory}/${object}.o)
    add_custom_command(OUTPUT ${object}
      COMMAND ${CMAKE_C_COMPILER_LAUNCHER} ${${machine}_compiler} @${flags_file} ${includes}
              ${${machine}_options} $<$<BOOL:${KEYON_SANITIZE}>:-Werror> -MD -MF ${object}.d
              -c ${PROJECT_SOURCE_DIR}/${source} -o ${object}
      DEPENDS ${source} ${flags_file} ${${machine}_depends} DEPFILE ${object}.d
      COMMENT "Building ${machine} object ${source}" COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND objects ${object})
  endforeach()
  string(REGEX REPLACE "gcc$" "ar" archiver ${${machine}_compiler})
  set(library ${directory}/lib${name}.a)
  add_custom_command(OUTPUT ${library}
    COMMAND ${CMAKE_COMMAND} -E rm -f ${library}
    COMMAND ${archiver} rcsD ${library} ${objects}
    DEPENDS ${objects} VERBATIM)
endfunction()
