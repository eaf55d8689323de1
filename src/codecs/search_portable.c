#include "codecs/aica_trellis.h"
#include "codecs/spu_trellis.h"

const searches searches_portable = {spu_greedy, spu_trellis, aica_trellis};
