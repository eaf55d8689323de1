// Writes to the SPU, noting the sample at which each takes effect, for tests/ps1/spu_model.py.
#pragma once

#include <stdint.h>

// Finds the SPU's sample clock. The calls below do so themselves if need be.
uint32_t trace_sample(void);

void trace_write(uint32_t offset, uint32_t value);
// Notes bytes that are about to go by DMA.
void trace_upload(const void *data, uint32_t size);

// Prints "@spu" and everything noted, as words.
void trace_print(void);
