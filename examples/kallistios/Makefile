# Needs KallistiOS's environ.sh. For a disc, put romdisk's files on it and change main.c's "/rd".
include $(dir $(realpath $(shell command -v keyon)))../share/keyon/keyon.mk

SOUNDS := build/dreamcast
KOS_ROMDISK_DIR := build/romdisk
KEYON_OBJS := $(KEYON_KOS_SOURCES:$(KEYON_SHARE)/%.c=build/%.o) build/keyon_arm.o
OBJS := main.o romdisk.o $(KEYON_OBJS)
CPPFLAGS += $(KEYON_CFLAGS) -I$(SOUNDS)

game.elf: $(OBJS)
	kos-cc -o $@ $(OBJS)

# Keyon leaves the files of renamed banks and streams, which would fill the romdisk.
$(SOUNDS)/sounds.h build/keyon.d: keyon.yaml
	rm -rf $(SOUNDS)
	keyon build --depfile build/keyon.d

$(KOS_ROMDISK_DIR): $(SOUNDS)/sounds.h
	rm -rf $@ && mkdir $@
	cp $(SOUNDS)/*.K[YS][BT] $@

romdisk.img: $(KOS_ROMDISK_DIR)
main.o: $(SOUNDS)/sounds.h

build/keyon_arm.o: $(SOUNDS)/sounds.h
	kos-cc $(CFLAGS) $(CPPFLAGS) -c $(SOUNDS)/keyon_arm.c -o $@

build/%.o: $(KEYON_SHARE)/%.c
	@mkdir -p $(@D)
	kos-cc $(CFLAGS) $(CPPFLAGS) -c $< -o $@

run: game.elf
	$(KOS_LOADER) $<

clean:
	rm -rf build game.elf romdisk.img $(OBJS)

.PHONY: run clean

include $(KOS_BASE)/Makefile.rules
include build/keyon.d
