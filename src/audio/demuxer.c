#include "audio/demuxer.h"

#include "base/endian.h"
#include "base/word_list.h"

enum { IO_BYTES = 1 << 15 };

// Formats that FFmpeg would take although they are no recordings: lists of other files, music
// that some builds of it render, and bare samples, whose rate it would guess.
#define REFUSED_FORMATS                                                                            \
    "concat,dash,hls,imf,sdp,libgme,libmodplug,libopenmpt,s8,u8,s16le,u16le,alaw,mulaw,adp"

static int read_bytes(void *context, uint8_t *to, int most)
{
    demuxer *self = context;
    byte_span rest = span_after(self->file, self->position);
    size_t count = MIN(rest.size, (size_t)most);
    memcpy(to, rest.data, count);
    self->position += count;
    return count ? (int)count : AVERROR_EOF;
}

// libavformat has made every seek one from the start, except that which asks for the size.
static int64_t seek_bytes(void *context, int64_t offset, int whence)
{
    demuxer *self = context;
    if (whence == AVSEEK_SIZE)
        return (int64_t)self->file.size;
    if (whence != SEEK_SET || offset < 0)
        return AVERROR(EINVAL);
    self->position = (size_t)offset;
    return offset;
}

// Nothing is printed. What logs is a struct that starts with its class.
static void note_error(void *source, int level, const char *format G_GNUC_UNUSED,
                       va_list values G_GNUC_UNUSED)
{
    const AVClass *class = source ? *(const AVClass **)source : NULL;
    if (level > AV_LOG_ERROR || !class || !g_str_equal(class->class_name, "AVFormatContext"))
        return;
    demuxer *self = ((AVFormatContext *)source)->opaque;
    if (self)
        self->has_logged_error = true;
}

static void *take_over_log(void *unused G_GNUC_UNUSED)
{
    ffmpeg.av_log_set_callback(note_error);
    return NULL;
}

static demuxer *demuxer_new(byte_span file, GError **error)
{
    static GOnce once = G_ONCE_INIT;
    if (!ffmpeg_load(error))
        return NULL;
    g_once(&once, take_over_log, NULL);
    demuxer *self = g_new0(demuxer, 1);
    self->file = file;
    self->io = ffmpeg.avio_alloc_context(ffmpeg.av_malloc(IO_BYTES), IO_BYTES, false, self,
                                         read_bytes, NULL, seek_bytes);
    return self;
}

void demuxer_free(demuxer *self)
{
    ffmpeg.avformat_close_input(&self->format);
    ffmpeg.av_freep(&self->io->buffer);
    ffmpeg.avio_context_free(&self->io);
    g_free(self);
}

static bool read_header(demuxer *self, const AVInputFormat *kind)
{
    self->format = ffmpeg.avformat_alloc_context();
    self->format->pb = self->io;
    self->format->opaque = self;
    // Opening any other file or address takes a protocol, and none has this name.
    ffmpeg.av_opt_set(self->format, "protocol_whitelist", "none", 0);
    return ffmpeg.avformat_open_input(&self->format, "", kind, NULL) == 0;
}

static bool choose_stream(demuxer *self, GError **error)
{
    int best = ffmpeg.av_find_best_stream(self->format, AVMEDIA_TYPE_AUDIO, -1, -1, NULL, 0);
    if (best < 0)
        return audio_fail(error, "it has no audio; name a recording, or export it with its sound");
    for (unsigned i = 0; i < self->format->nb_streams; i++) {
        AVStream *stream = self->format->streams[i];
        self->audio_streams += stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO;
        stream->discard = AVDISCARD_ALL;
    }
    self->stream = self->format->streams[best];
    self->stream->discard = AVDISCARD_DEFAULT;
    return true;
}

static bool explain_refusal(byte_span file, bool is_recognised, GError **error)
{
    for (const char *const *magic = WORDS("RIFF", "FORM", "fLaC", "OggS", "ID3"); *magic; magic++)
        is_recognised |= span_has_text(file, 0, *magic);
    if (is_recognised)
        return audio_fail(error, "the file is truncated or damaged, or holds no audio that Keyon "
                                 "knows; export it again as WAV or FLAC");
    return audio_fail(error, "this is not an audio file that Keyon knows; it reads WAV, FLAC, "
                             "Ogg, MP3, M4A, VAG, XA and any other recording that FFmpeg does");
}

demuxer *demuxer_open(byte_span file, const char *path, GError **error)
{
    g_autoptr(demuxer) self = demuxer_new(file, error);
    if (!self)
        return NULL;
    const AVInputFormat *kind = NULL;
    int score = ffmpeg.av_probe_input_buffer2(self->io, &kind, path, NULL, 0, 0);
    bool is_taken = score >= 0 && !ffmpeg.av_match_name(kind->name, REFUSED_FORMATS);
    if (!is_taken || !read_header(self, kind) ||
        ffmpeg.avformat_find_stream_info(self->format, NULL) < 0) {
        explain_refusal(file, is_taken && score > AVPROBE_SCORE_EXTENSION, error);
        return NULL;
    }
    self->is_guessed = score <= 1;
    return choose_stream(self, error) ? g_steal_pointer(&self) : NULL;
}

bool demuxer_is(const demuxer *self, const char *format)
{
    return g_str_equal(self->format->iformat->name, format);
}

double demuxer_stated_seconds(const demuxer *self)
{
    enum { ADX_RATE_AT = 8, ADX_FRAMES_AT = 12 }; // libavformat goes by the file's size instead
    if (demuxer_is(self, "adx") && self->file.size >= ADX_FRAMES_AT + 4)
        return read_be32(self->file.data + ADX_FRAMES_AT) /
               MAX((double)read_be32(self->file.data + ADX_RATE_AT), 1);
    if (self->format->duration_estimation_method != AVFMT_DURATION_FROM_STREAM)
        return 0;
    return (double)MAX(self->stream->duration, 0) * av_q2d(self->stream->time_base);
}

bool demuxer_reaches(demuxer *self, int seconds)
{
    const AVStream *stream = self->stream;
    double time = (double)MAX(stream->start_time, 0) + seconds / av_q2d(stream->time_base);
    AVPacket *packet = ffmpeg.av_packet_alloc();
    bool is_there = time < (double)INT64_MAX &&
                    ffmpeg.av_seek_frame(self->format, stream->index, (int64_t)time, 0) >= 0 &&
                    ffmpeg.av_read_frame(self->format, packet) >= 0 && (double)packet->pts >= time;
    ffmpeg.av_packet_free(&packet);
    return is_there;
}

static void add_tags(const AVDictionary *from, GHashTable *texts)
{
    const AVDictionaryEntry *tag = NULL;
    while ((tag = ffmpeg.av_dict_get(from, "", tag, AV_DICT_IGNORE_SUFFIX))) {
        GString *letters = g_string_new("");
        for (const char *name = tag->key; *name; name++) {
            if (g_ascii_isalpha(*name))
                g_string_append_c(letters, g_ascii_toupper(*name));
        }
        const char *last = strrchr(tag->value, ';'); // a repeated tag's values are joined
        g_hash_table_insert(texts, g_string_free(letters, false),
                            g_strstrip(g_strdup(last ? last + 1 : tag->value)));
    }
}

void demuxer_read_tags(const demuxer *self, GHashTable *texts)
{
    add_tags(self->format->metadata, texts);
    add_tags(self->stream->metadata, texts);
}

// libavformat drops the ID3 tags of a file that has others too, as Audacity's WAVs do. So it is
// given them alone, as the start of a file of bare samples.
bool id3_read_tags(byte_span id3, GHashTable *texts, GError **error)
{
    if (!span_has_text(id3, 0, "ID3"))
        return true;
    g_autoptr(demuxer) self = demuxer_new(id3, error);
    if (self && read_header(self, ffmpeg.av_find_input_format("u8")))
        add_tags(self->format->metadata, texts);
    return self;
}
