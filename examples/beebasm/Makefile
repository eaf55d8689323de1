game.ssd: game.asm build/bbc/game.asm
	beebasm -i game.asm -do $@ -boot GAME

build/bbc/game.asm build/keyon.d: keyon.yaml
	keyon build --depfile build/keyon.d

include build/keyon.d
.DELETE_ON_ERROR:
