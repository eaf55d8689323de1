#include "audio/other_formats.h"

#include "base/files.h"

#define RENDER_WITH_FFMPEG "render it with 'ffmpeg -i FILE -t SECONDS music.flac'"
#define RENDER_WITH_PLAYER "render it to WAV with a player such as foobar2000 or Audio Overload"
#define EXTRACT "extract its sounds as WAV with 'vgmstream-cli -S 0 FILE'"
#define EXPORT_PROJECT "export WAV or FLAC, or MIDI, from the program that made it"
#define EXPORT_CHIP "export WAV from it, or VGM for the BBC Micro"
#define AS_SONG                                                                                    \
    "it is no recording, so build it in a project, as a sound's only 'file', with a name that "    \
    "ends in "
#define AS_MODULE AS_SONG ".mod, .xm, .s3m or .it"

static const struct other_format {
    const char *name, *cure;
    const char *extensions; // with spaces between
    const char *magics;     // with '|' between
    size_t magic_at;
} FORMATS[] = {
    // Read, but not from where a recording is wanted.
    {"a MIDI file", AS_SONG ".mid", "", "MThd", 0},
    {"a SoundFont", "give it as the 'soundfont' of a MIDI file", "", "sfbk", 8},
    {"Sony's SEQ or SEP", AS_SONG ".seq or .sep", "", "pQES|SEQp", 0},
    {"a VAB", "in a project, end its name in .vab or .vh and choose a 'program' or 'vag' of it",
     ".vab .vh .vb", "pBAV", 0},
    {"a tracker's module", AS_MODULE, ".mod .xm .s3m .it", "Extended Module|IMPM", 0},
    {"a tracker's module", AS_MODULE, "", "SCRM", 44},
    {"a tracker's module", AS_MODULE, "", "M.K.|M!K!|6CHN|8CHN", 1080},
    {"a VGM log, which only the BBC Micro plays", "for other machines, " RENDER_WITH_FFMPEG,
     ".vgm .vgz", "Vgm ", 0},

    // Trackers and scores
    {"a module that Keyon does not play",
     "save it as IT or XM in OpenMPT, or render it with 'openmpt123 --render FILE'",
     ".mptm .mo3 .itp .mt2 .symmod .dsm .ams .plm", "MO3", 0},
    {"a Furnace module",
     "use File > export in Furnace: ROM (TIunA) for the 2600, from a song on the TIA; VGM for the "
     "BBC Micro, from one on the SN76489; or audio for the PlayStation and the Dreamcast",
     ".fur", "-Furnace module-", 0},
    {"a DefleMask module", EXPORT_CHIP, ".dmf", ".DelekDefleMask.", 0},
    {"a FamiTracker or SnevenTracker module", EXPORT_CHIP, ".ftm .0cc .dnm .snm",
     "FamiTracker Module|Dn-FamiTracker", 0},
    {"a chip tracker's song", "export WAV from its tracker",
     ".ahx .hvl .sng .pt3 .aks .sks .uge .rmt .fms .psgmod .sunvox .ptcop .org .p8", "", 0},
    {"a score", "export MIDI from the program that made it",
     ".mscz .mscx .musicxml .mxl .sib .gp .gp5 .gpx .ly .abc .mml", "", 0},
    {"a game's own kind of MIDI", "convert it to standard MIDI with 'wildmidi --tomidi'",
     ".xmi .mus .hmp .hmi", "MUS\x1A|HMIMIDIP|HMI-MIDI", 0},
    {"a console's sequence", "convert it to MIDI and a SoundFont with VGMTrans",
     ".sseq .sdat .akao .brseq .brsar", "SSEQ|SDAT|AKAO", 0},
    {"an sfxr preset", "export WAV from the program that made it, or write it as a 'synth'",
     ".sfs .sfxr .bfxrsound .jfxr .rfx", "", 0},

    // Rips, which hold a machine's own program
    {"an NSF (NES) rip", RENDER_WITH_FFMPEG, ".nsf .nsfe", "NESM\x1A|NSFE", 0},
    {"an SPC (SNES) rip", RENDER_WITH_FFMPEG, ".spc", "SNES-SPC700", 0},
    {"a GBS (Game Boy) rip", RENDER_WITH_FFMPEG, ".gbs", "GBS\1", 0},
    {"a chip-music rip", RENDER_WITH_FFMPEG, ".ay .gym .hes .kss .sap",
     "ZXAYEMUL|GYMX|HESM|KSCC|KSSX|SAP\r\n", 0},
    {"a SID (Commodore 64) rip", "render it with 'sidplayfp --wav FILE'", ".sid", "PSID|RSID", 0},
    {"a PSF (PlayStation) rip", "take out its SEQ and VAB with VGMTrans, or " RENDER_WITH_PLAYER,
     ".psf .minipsf .psflib", "PSF\1", 0},
    {"a rip of the PSF family", RENDER_WITH_PLAYER,
     ".psf2 .dsf .minidsf .ssf .usf .gsf .minigsf .2sf", "PSF\2|PSF\x11|PSF\x12|PSF!|PSF\"|PSF$",
     0},
    {"an Atari ST or Amstrad rip", RENDER_WITH_PLAYER, ".ym .sndh .sc68", "", 0},
    {"packed SN76489 music", "use the VGM that it was made from", ".vgc .psg", "", 0},

    // Projects
    {"an Audacity project", EXPORT_PROJECT, ".aup .aup3", "", 0},
    {"an FL Studio project", EXPORT_PROJECT, ".flp", "FLhd", 0},
    {"an Ableton Live set", EXPORT_PROJECT, ".als", "", 0},
    {"a REAPER project", EXPORT_PROJECT, ".rpp", "<REAPER_PROJECT", 0},
    {"an LMMS project", EXPORT_PROJECT, ".mmp .mmpz", "", 0},
    {"a Renoise song", EXPORT_PROJECT, ".xrns", "", 0},
    {"a music program's project", EXPORT_PROJECT,
     ".cpr .ptx .song .bwproject .dawproject .ardour .reason .logicx .band .sesx", "", 0},

    // Banks and instruments
    {"an FMOD bank", EXTRACT, ".fsb", "FSB3|FSB4|FSB5", 0},
    {"an FMOD Studio bank", EXTRACT, ".bank .fev", "FEV ", 8},
    {"Wwise audio", EXTRACT, ".bnk .wem .pck", "BKHD|AKPK", 0},
    {"an XACT wave bank", EXTRACT, ".xwb", "WBND", 0},
    {"a CRI bank", EXTRACT, ".acb .awb .afs", "@UTF|AFS2", 0},
    {"a DLS bank", "convert it to a SoundFont with a program such as Viena or Awave Studio", ".dls",
     "DLS ", 8},
    {"an SFZ instrument", "open it in Polyphone and save a SoundFont", ".sfz", "", 0},
    {"a packed SoundFont", "open it in Polyphone and save it as .sf2", ".sfark", "", 0},
    {"a sampler's instrument",
     "export its samples as WAV, and make a SoundFont of them in Polyphone",
     ".gig .nki .exs .xi .iti .pat", "", 0},

    // Wrappers
    {"a Git LFS pointer", "run 'git lfs pull'", "", "version https://git-lfs", 0},
    {"a playlist", "name one of the files that it lists",
     ".m3u .m3u8 .pls .cue .xspf .mpd .ffconcat", "#EXTM3U|ffconcat version", 0},
    {"a web page", "download the file itself", ".html .htm", "<!DOCTYPE html|<!doctype html|<html",
     0},
    {"bare samples, with no header",
     "convert it, as with 'ffmpeg -f s16le -ar RATE -ac CHANNELS -i FILE sound.wav'",
     ".pcm .sb .ub .sw .uw .al .ul .s8 .u8 .s16", "", 0},
    {"an archive", "unpack it, and name the file inside",
     ".zip .7z .rar .tar .gz .xz .bz2 .zst .lha .lzh .rsn",
     "PK\3\4|7z\xBC\xAF|Rar!|\x1F\x8B\x08|\xFD"
     "7zXZ",
     0},
    {"a disc image", "extract its files, as with dumpsxiso or jPSXdec", ".iso .cdi .gdi .chd",
     "MComprHD", 0},
};

static bool has_magic(const struct other_format *format, byte_span file)
{
    g_auto(GStrv) magics = g_strsplit(format->magics, "|", 0);
    for (char **magic = magics; *magic; magic++) {
        if (span_has_text(file, format->magic_at, *magic))
            return true;
    }
    return false;
}

static bool has_extension(const struct other_format *format, const char *path)
{
    g_auto(GStrv) extensions = g_strsplit(format->extensions, " ", 0);
    return path && path_has_any_extension(path, (const char *const *)extensions);
}

// The extension comes first, since many formats are archives inside.
char *other_format_advice(byte_span file, const char *path)
{
    const struct other_format *found = NULL;
    for (size_t i = 0; !found && i < G_N_ELEMENTS(FORMATS); i++)
        found = has_extension(&FORMATS[i], path) ? &FORMATS[i] : NULL;
    for (size_t i = 0; !found && i < G_N_ELEMENTS(FORMATS); i++)
        found = has_magic(&FORMATS[i], file) ? &FORMATS[i] : NULL;
    return found ? g_strdup_printf("this is %s; %s", found->name, found->cure) : NULL;
}
