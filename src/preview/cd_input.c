#include "preview/cd_input.h"

#include "disc/sector.h"
#include "ps1/disc_format.h"

static void hear(drive_model *drive, const uint8_t *sector)
{
    cd_audio *decoder = &((cd_input *)drive->listener)->decoder;
    if (!sector)
        return;
    if (drive->playing == KEYON_DISC_CDDA) {
        cd_audio_put_pcm(decoder, sector, KEYON_CD_AUDIO_FRAMES);
        return;
    }
    const sector_subheader *about = (const sector_subheader *)sector;
    if ((about->submode & SUBMODE_AUDIO) && about->file == drive->xa_file &&
        about->channel == drive->xa_channel)
        cd_audio_put_xa(decoder, sector + SECTOR_SUBHEADER_BYTES, about->coding);
}

void cd_input_connect(cd_input *input, drive_model *drive)
{
    input->drive = drive;
    drive->hear = hear;
    drive->listener = input;
}

const int16_t *cd_input_read(cd_input *input, uint32_t frames)
{
    if (input->drive->activity != DRIVE_PLAYING || input->drive->is_seeking) {
        cd_audio_forget(&input->decoder);
        return 0;
    }
    cd_audio_take(&input->decoder, input->frames[0], frames);
    return input->frames[0];
}
