# Cross-compiles the PlayStation's driver, sound test and self-check into build/ps1, and embeds the
# two programs.
find_program(PS1_COMPILER mipsel-linux-gnu-gcc)
if(NOT PS1_COMPILER)
  message(WARNING "No mipsel-linux-gnu-gcc, so `keyon soundtest` will not work for ps1. "
                  "Install the package gcc-mipsel-linux-gnu and build again.")
  keyon_embed(ps1_soundtest)
  keyon_embed(ps1_check)
  return()
endif()

set(ps1_directory ${PROJECT_BINARY_DIR}/ps1)
set(ps1_flags_file ${PROJECT_SOURCE_DIR}/soundtest/ps1/compiler.flags)
set(ps1_linker_script ${PROJECT_SOURCE_DIR}/soundtest/ps1/exe.ld)
string(REGEX REPLACE "gcc$" "" ps1_tools ${PS1_COMPILER})

set(ps1_compiler ${PS1_COMPILER})
cross_library(ps1 keyon runtime/ps1/console/*.c)
cross_library(ps1 soundtest soundtest/common/*.c soundtest/ps1/*.c soundtest/ps1/*.S
              runtime/ps1/cd/*.c src/player/*.c)
cross_library(ps1 check soundtest/check/*.c soundtest/check/ps1/*.c soundtest/check/ps1/console/*.c
              src/chips/spu_gaussian.c)

# Each program's main() is in the library of its name, which is searched first.
foreach(program soundtest check)
  add_custom_command(OUTPUT ${ps1_directory}/${program}.exe
    COMMAND ${PS1_COMPILER} @${ps1_flags_file} -T ${ps1_linker_script} -o ${program}.elf -umain
            -Wl,--start-group lib${program}.a libsoundtest.a libkeyon.a -Wl,--end-group
    COMMAND ${ps1_tools}objcopy -O binary ${program}.elf ${program}.exe
    DEPENDS ${ps1_directory}/lib${program}.a ${ps1_directory}/libsoundtest.a
            ${ps1_directory}/libkeyon.a ${ps1_linker_script}
    WORKING_DIRECTORY ${ps1_directory} VERBATIM)
  keyon_embed(ps1_${program} ${ps1_directory}/${program}.exe)
endforeach()
