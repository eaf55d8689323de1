# keyon_add_bank(<name> MACHINE <target> [PROJECT <keyon.yaml>] [OUTPUT_DIRECTORY <dir>])
#
# Makes <name>, a library to link: it builds the project's sounds and gives the game their header.
# Sets <name>_DIRECTORY, where the files are, and <name>_FILES, their paths.
cmake_policy(PUSH)
cmake_policy(VERSION 3.21)

# Only Keyon knows which files a project makes, and CMake must know them before it builds.
function(_keyon_list_files result machine directory)
  execute_process(COMMAND ${ARGN} --json
                  OUTPUT_VARIABLE report ERROR_VARIABLE messages RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message("${messages}")
    message(FATAL_ERROR "Keyon could not build the sounds")
  endif()
  string(JSON names GET "${report}" targets ${machine} files)
  string(JSON count LENGTH "${names}")
  math(EXPR last "${count} - 1")
  set(files "")
  foreach(index RANGE ${last})
    string(JSON name GET "${names}" ${index})
    list(APPEND files "${directory}/${name}")
  endforeach()
  set(${result} "${files}" PARENT_SCOPE)
endfunction()

function(keyon_add_bank name)
  cmake_parse_arguments(PARSE_ARGV 1 bank "" "MACHINE;PROJECT;OUTPUT_DIRECTORY" "")
  if(NOT bank_MACHINE OR bank_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: keyon_add_bank(<name> MACHINE <target> [PROJECT <keyon.yaml>] "
                        "[OUTPUT_DIRECTORY <dir>])")
  endif()
  if(NOT bank_PROJECT)
    set(bank_PROJECT keyon.yaml)
  endif()
  if(NOT bank_OUTPUT_DIRECTORY)
    set(bank_OUTPUT_DIRECTORY ${name})
  endif()
  string(TOLOWER ${bank_MACHINE} machine)
  cmake_path(ABSOLUTE_PATH bank_PROJECT NORMALIZE)
  if(IS_DIRECTORY "${bank_PROJECT}")
    cmake_path(APPEND bank_PROJECT keyon.yaml)
  endif()
  cmake_path(ABSOLUTE_PATH bank_OUTPUT_DIRECTORY BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}"
             NORMALIZE)
  cmake_path(APPEND bank_OUTPUT_DIRECTORY ${machine} OUTPUT_VARIABLE directory)

  get_target_property(keyon Keyon::keyon IMPORTED_LOCATION)
  set(command "${keyon}" build "${bank_PROJECT}" --target ${machine} -o "${bank_OUTPUT_DIRECTORY}")
  _keyon_list_files(files ${machine} "${directory}" ${command})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${bank_PROJECT}" "${keyon}")

  # The dependency file is an output too, so that the first build makes it.
  set(depfile "${CMAKE_CURRENT_BINARY_DIR}/${name}.d")
  add_custom_command(OUTPUT ${files} "${depfile}"
    COMMAND ${command} --depfile "${depfile}"
    DEPENDS "${bank_PROJECT}" "${keyon}" DEPFILE "${depfile}"
    COMMENT "Building the sounds of ${name}" VERBATIM)
  add_custom_target(${name}_build ALL DEPENDS ${files} "${depfile}")

  set(sources ${files})
  list(FILTER sources INCLUDE REGEX "\\.c$")
  add_library(${name} INTERFACE)
  add_dependencies(${name} ${name}_build)
  target_sources(${name} INTERFACE ${sources})
  target_include_directories(${name} INTERFACE "${directory}")
  set(${name}_DIRECTORY "${directory}" PARENT_SCOPE)
  set(${name}_FILES "${files}" PARENT_SCOPE)
endfunction()

cmake_policy(POP)
