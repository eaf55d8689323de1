/* Calls the functions that no release has yet. The next release's every_function.c takes them over.
 */
#include <keyon/keyon.h>

#include <string.h>

static keyon audio;

int main(void)
{
    return keyon_init(&audio, NULL) != KEYON_OK ||
           keyon_load_bank(&audio, "no bank", 7) != KEYON_ERROR_DAMAGED ||
           strcmp(keyon_missing_feature(&audio), "") != 0;
}
