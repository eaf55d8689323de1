# What `make install` and `make deb` deliver. Nothing installed knows its prefix, so it can be moved.
set(CMAKE_INSTALL_LIBDIR lib CACHE PATH "Libraries, under the prefix")
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(KEYON_SHARE ${CMAKE_INSTALL_DATADIR}/keyon)
set(packaging ${PROJECT_SOURCE_DIR}/packaging)
set(generated ${PROJECT_BINARY_DIR}/packaging)

# libkeyon.a shows a desktop game only the runtime's names, so that the chips' cannot clash.
add_custom_command(OUTPUT ${PROJECT_BINARY_DIR}/libkeyon.a
  COMMAND ${CMAKE_LINKER} -r --whole-archive $<TARGET_FILE:keyon_runtime> -o keyon.o
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=keyon_* keyon.o
  COMMAND ${CMAKE_COMMAND} -E rm -f libkeyon.a
  COMMAND ${CMAKE_AR} rcsD libkeyon.a keyon.o
  DEPENDS keyon_runtime VERBATIM)
add_custom_target(desktop_library ALL DEPENDS ${PROJECT_BINARY_DIR}/libkeyon.a)

install(TARGETS keyon)
install(FILES ${PROJECT_BINARY_DIR}/libkeyon.a TYPE LIB)
install(DIRECTORY include/keyon TYPE INCLUDE)
install(DIRECTORY include runtime DESTINATION ${KEYON_SHARE})
install(FILES ${packaging}/keyon.mk ${packaging}/keyon.schema.json DESTINATION ${KEYON_SHARE})
install(FILES README.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs TYPE DOC)
foreach(linked examples/castaway/game.c examples/watchtower/keyon.yaml
               examples/lanterns/keyon.yaml examples/lanterns/lanterns.notes include/keyon/keyon.h
               include/keyon/psn00b.h runtime/common/bank_format.h) # from the manual
  cmake_path(GET linked PARENT_PATH directory)
  install(FILES ${linked} DESTINATION ${CMAKE_INSTALL_DOCDIR}/${directory})
endforeach()
install(FILES ${packaging}/completion.bash RENAME keyon
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

# Under share/, which a cross build searches whatever its own library directory is.
set(package_directory ${CMAKE_INSTALL_DATADIR}/cmake/Keyon)
configure_package_config_file(${packaging}/KeyonConfig.cmake.in ${generated}/KeyonConfig.cmake
  INSTALL_DESTINATION ${package_directory}
  PATH_VARS CMAKE_INSTALL_BINDIR CMAKE_INSTALL_LIBDIR KEYON_SHARE NO_SET_AND_CHECK_MACRO
  NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file(${generated}/KeyonConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES ${generated}/KeyonConfig.cmake ${generated}/KeyonConfigVersion.cmake
              ${packaging}/KeyonAddBank.cmake DESTINATION ${package_directory})

file(RELATIVE_PATH KEYON_PKGCONFIG_TO_PREFIX /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
string(REGEX REPLACE "/$" "" KEYON_PKGCONFIG_TO_PREFIX ${KEYON_PKGCONFIG_TO_PREFIX})
configure_file(${packaging}/keyon.pc.in ${generated}/keyon.pc @ONLY)
install(FILES ${generated}/keyon.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PYTHON)
  add_custom_command(OUTPUT ${generated}/keyon.1.gz
    COMMAND ${PYTHON} ${packaging}/write_man_page.py $<TARGET_FILE:keyon> ${packaging}/keyon.1.in
            ${generated}/keyon.1
    COMMAND gzip -9nf ${generated}/keyon.1
    DEPENDS keyon ${packaging}/write_man_page.py ${packaging}/keyon.1.in VERBATIM)
  add_custom_target(man_page ALL DEPENDS ${generated}/keyon.1.gz)
  install(FILES ${generated}/keyon.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Keyon authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
string(REGEX MATCH "^[0-9]+" avformat_major ${FFMPEG_libavformat_VERSION})
set(CPACK_DEBIAN_PACKAGE_DEPENDS libavformat${avformat_major}) # loaded, so shlibdeps misses it
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Keyon compiles one description of a game's sounds for the PlayStation,\n"
    "Dreamcast, Atari 2600 and BBC Micro, previews them through models of the\n"
    "chips, and supplies the drivers that play them.")
list(JOIN CPACK_DEBIAN_PACKAGE_DESCRIPTION "" CPACK_DEBIAN_PACKAGE_DESCRIPTION)
include(CPack)
