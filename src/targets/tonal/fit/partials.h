// The steady partials in an eighth of a second of sound, and the notes that they make.
#pragma once

enum { PARTIALS_SIZE = 4096 }; // of the transform

typedef struct partials {
    float share;    // of the power that is in them
    unsigned notes; // the harmonic series that it takes to hold most of that
} partials;

// `power` has PARTIALS_SIZE / 2 bins, through a Hann window and with the ear's weights.
partials find_partials(const float *power);
