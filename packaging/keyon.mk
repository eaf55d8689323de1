# Keyon's runtime for a console game that is built by Make; see installing.md in its manual.
KEYON_SHARE := $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))

KEYON_CFLAGS := -DKEYON_CONSOLE -I$(KEYON_SHARE)/include -I$(KEYON_SHARE)/runtime
KEYON_PS1_SOURCES := $(wildcard $(KEYON_SHARE)/runtime/ps1/console/keyon_*.c)
KEYON_DREAMCAST_SOURCES := $(wildcard $(KEYON_SHARE)/runtime/dreamcast/console/keyon_*.c)
KEYON_PSN00B_SOURCES := $(KEYON_PS1_SOURCES) \
	$(wildcard $(KEYON_SHARE)/runtime/ps1/cd/*.c $(KEYON_SHARE)/runtime/ps1/psn00b/*.c)
KEYON_KOS_SOURCES := $(KEYON_DREAMCAST_SOURCES) $(wildcard $(KEYON_SHARE)/runtime/dreamcast/kos/*.c)
