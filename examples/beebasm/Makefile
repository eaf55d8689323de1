game.ssd: game.asm build/bbc/game.asm
	beebasm -i game.asm -do $@ -boot GAME

build/bbc/game.asm: keyon.yaml
	keyon build --depfile build/keyon.d

-include build/keyon.d
