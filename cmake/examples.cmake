# Castaway's recordings go beside its project file, so that it builds like any other project.
set(castaway ${PROJECT_SOURCE_DIR}/examples/castaway)
add_executable(make_castaway_audio ${castaway}/make_audio.c)
target_link_libraries(make_castaway_audio PRIVATE PkgConfig::LIBRARIES m)
add_custom_command(OUTPUT ${castaway}/audio/thunder.wav
  COMMAND ${CMAKE_COMMAND} -E make_directory ${castaway}/audio
  COMMAND make_castaway_audio ${castaway}/audio
  DEPENDS ${castaway}/make_audio.c VERBATIM)
add_custom_target(castaway_audio ALL DEPENDS ${castaway}/audio/thunder.wav)
