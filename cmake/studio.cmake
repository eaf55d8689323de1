# Compiles the preview's machines to WebAssembly, and embeds them with the studio's page.
keyon_embed(studio_page studio/page.html)
keyon_embed(studio_loader studio/loader.js)
file(GLOB studio_styles CONFIGURE_DEPENDS studio/style/*.css)
keyon_embed(studio_style ${studio_styles})
file(GLOB studio_modules CONFIGURE_DEPENDS studio/*.js)
list(FILTER studio_modules EXCLUDE REGEX "/loader\\.js$")
keyon_embed_named(studio_modules ${studio_modules})

find_program(WASM_COMPILER clang)
find_program(WASM_LINKER wasm-ld)
if(NOT WASM_COMPILER OR NOT WASM_LINKER)
  message(WARNING "No clang or no wasm-ld, so `keyon studio` will not work. "
                  "Install the packages clang and lld and build again.")
  keyon_embed(studio_machines)
  return()
endif()

set(wasm_compiler ${WASM_COMPILER})
set(wasm_generated ${arm_array})
cross_objects(wasm_objects wasm studio/wasm/compiler.flags studio/wasm/*.c src/preview/*.c
              src/chips/*.c src/desktop/*.c runtime/*/*.c src/player/*.c)

# The page looks up a target's machine as NAME_MACHINE.
file(GLOB wasm_exports CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src/targets src/targets/*)
list(TRANSFORM wasm_exports TOUPPER)
list(TRANSFORM wasm_exports REPLACE "(.+)" "--export-if-defined=\\1_MACHINE")

set(wasm_module ${PROJECT_BINARY_DIR}/wasm/machines.wasm)
add_custom_command(OUTPUT ${wasm_module}
  COMMAND ${WASM_LINKER} --no-entry --strip-all --stack-first -z stack-size=1048576
          --export=__heap_base ${wasm_exports} ${wasm_objects} -o ${wasm_module}
  DEPENDS ${wasm_objects} COMMENT "Linking the studio's machines" VERBATIM)
keyon_embed(studio_machines ${wasm_module})
