bwoop.a26: game.asm build/vcs/bwoop.asm
	dasm game.asm -f3 -o$@

build/vcs/bwoop.asm build/keyon.d: keyon.yaml
	keyon build --depfile build/keyon.d

include build/keyon.d
.DELETE_ON_ERROR:
