# Builds the game after Keyon's own `make`: `make ps1`, `make dreamcast` or `make desktop`.
ROOT := ../..
BUILD ?= $(ROOT)/build
OUT ?= build
GAME := game.c bank.S -I$(ROOT)/include -I$(ROOT)

.PHONY: all banks ps1 dreamcast desktop
all: ps1 dreamcast desktop

banks:
	$(BUILD)/keyon build -o $(OUT)

ps1: banks
	mipsel-linux-gnu-gcc @$(ROOT)/soundtest/ps1/compiler.flags $(GAME) -I$(OUT)/ps1 $(EXTRA) \
	    ps1/main.c -T $(ROOT)/soundtest/ps1/exe.ld -o $(OUT)/castaway.ps1.elf \
	    $(BUILD)/ps1/libkeyon.a $(BUILD)/ps1/libsoundtest.a
	mipsel-linux-gnu-objcopy -O binary $(OUT)/castaway.ps1.elf $(OUT)/castaway.exe

dreamcast: banks
	sh4-linux-gnu-gcc @$(ROOT)/soundtest/dreamcast/compiler.flags $(GAME) -I$(OUT)/dreamcast $(EXTRA) \
	    -fplugin=$(BUILD)/dreamcast/sh4_gcc_fix.so dreamcast/main.c $(OUT)/dreamcast/keyon_arm.c \
	    -T $(ROOT)/soundtest/dreamcast/program.ld -o $(OUT)/castaway.dreamcast.elf \
	    $(BUILD)/dreamcast/libkeyon.a $(BUILD)/dreamcast/libsoundtest.a -lgcc
	sh4-linux-gnu-objcopy -O binary $(OUT)/castaway.dreamcast.elf $(OUT)/castaway.bin

desktop: banks
	$(CC) -O2 $(GAME) -I$(OUT)/ps1 $(EXTRA) desktop/main.c $(addprefix $(ROOT)/soundtest/common/,font.c screen.c) \
	    $(BUILD)/libkeyon.a $$(pkg-config --cflags --libs sdl2) -o $(OUT)/castaway
