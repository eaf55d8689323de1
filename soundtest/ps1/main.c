// The PlayStation's sound test.
#include "soundtest/ps1/game.h"

int main(void)
{
    soundtest_run(game_start());
}
