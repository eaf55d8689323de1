#include "codecs/search.h"

#ifdef __x86_64__
#define LANES_AVX2
#include "codecs/aica_trellis.h"
#include "codecs/spu_trellis.h"

const searches searches_avx2 = {spu_greedy, spu_trellis, aica_trellis};
#endif
