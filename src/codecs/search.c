#include "codecs/search.h"

#include <stdlib.h>
#include <string.h>

const searches *searches_for_cpu(void)
{
#ifdef __x86_64__
    const char *ceiling = getenv("KEYON_SIMD");
    bool may_use_avx2 = !ceiling || strcmp(ceiling, "portable") != 0;
    bool may_use_avx512 = may_use_avx2 && (!ceiling || strcmp(ceiling, "avx2") != 0);
    if (may_use_avx512 && __builtin_cpu_supports("avx512bw"))
        return &searches_avx512;
    if (may_use_avx2 && __builtin_cpu_supports("avx2"))
        return &searches_avx2;
#endif
    return &searches_portable;
}
