#include "codecs/aica_search.h"
#include "codecs/spu_search.h"

const searches searches_portable = {spu_greedy, spu_trellis, aica_trellis};
