# What `keyon init` writes. A toolchain's game is the text files of one of the examples.
keyon_embed(init_project_file src/init/keyon.yaml.in)
keyon_embed(init_scene_file src/init/scene.yaml)

function(embed_game toolchain example)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/examples/${example}/)
  keyon_embed_named(init_${toolchain} ${ARGN})
endfunction()

embed_game(beebasm beebasm Makefile game.asm keyon.yaml)
embed_game(dasm bwoop Makefile game.asm keyon.yaml)
embed_game(kallistios kallistios Makefile keyon.yaml main.c)
embed_game(psn00bsdk psn00bsdk CMakeLists.txt iso.xml keyon.yaml main.c system.cnf)
embed_game(sdl2 sdl2 CMakeLists.txt keyon.yaml main.c sound_files.c sound_files.h)
