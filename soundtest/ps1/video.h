// A 320 by 240 screen of text, and the frame clock. The calls are those of common/platform.h.
#pragma once

// Keeps the television standard that the BIOS chose.
void video_start(void);
