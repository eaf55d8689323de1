# Needs KallistiOS's environ.sh. For a disc, put romdisk's files on it and change main.c's "/rd".
include $(shell pkg-config --variable=makefile keyon)

SOUNDS := build/dreamcast
KOS_ROMDISK_DIR := build/romdisk
OBJS := main.o keyon_arm.o $(notdir $(KEYON_KOS_SOURCES:.c=.o)) romdisk.o
CPPFLAGS += $(KEYON_CFLAGS) -I$(SOUNDS)
vpath %.c $(dir $(KEYON_KOS_SOURCES))

game.elf: $(OBJS)
	kos-cc -o $@ $(OBJS)

$(SOUNDS)/sounds.h: keyon.yaml
	keyon build --depfile build/keyon.d
	rm -rf $(KOS_ROMDISK_DIR) && mkdir $(KOS_ROMDISK_DIR)
	cp $(SOUNDS)/*.K[YS][BT] $(KOS_ROMDISK_DIR)
	touch $@

main.o romdisk.img: $(SOUNDS)/sounds.h

keyon_arm.o: $(SOUNDS)/sounds.h
	kos-cc $(CPPFLAGS) -c $(SOUNDS)/keyon_arm.c -o $@

run: game.elf
	$(KOS_LOADER) $<

clean:
	rm -rf build game.elf romdisk.img $(OBJS)

.PHONY: run clean

include $(KOS_BASE)/Makefile.rules
-include build/keyon.d
