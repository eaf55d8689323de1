#include "codecs/search.h"

#ifdef __x86_64__
#define LANES_AVX2
#include "codecs/aica_search.h"
#include "codecs/spu_search.h"

const searches searches_avx2 = {spu_greedy, spu_trellis, aica_trellis};
#endif
