#include "ps1/system.h"
#include "ps1/video.h"

int main(void)
{
    system_start();
    video_start();
    for (system_print("@END\n");;) {
    }
}
