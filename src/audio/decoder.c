#include "audio/decoder.h"

#include "audio/clip_builder.h"
#include "audio/demuxer.h"
#include "audio/joined_files.h"
#include "audio/recording.h"
#include "base/endian.h"

// For one part of a file. Times are in seconds from the start of the whole.
typedef struct decoder {
    demuxer *source;
    clip_builder *out;
    AVCodecContext *codec;
    AVFrame *frame;
    int64_t priming; // see mend_vorbis_end()
    size_t decoded_bytes;
    double started_at;
    double failed_at; // the first packet that did not decode; negative for none
    bool has_gap;     // audio followed that
} decoder;

static void decoder_clear(decoder *self)
{
    ffmpeg.avcodec_free_context(&self->codec);
    ffmpeg.av_frame_free(&self->frame);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(decoder, decoder_clear)

static uint32_t opus_input_rate(const AVCodecParameters *about)
{
    enum { RATE_AT = 12 };
    if (about->codec_id != AV_CODEC_ID_OPUS)
        return 0;
    uint32_t rate =
        about->extradata_size >= RATE_AT + 4 ? read_le32(about->extradata + RATE_AT) : 0;
    return rate ? rate : OPUS_RATE;
}

// Opus always decodes at 48,000 Hz, which would waste sound RAM on speech that was made from less.
// 0 if the decoded rate is to be kept.
static int lower_opus_rate(const AVCodecParameters *about)
{
    static const uint32_t OPUS_RATES[] = {8000, 12000, 16000, 24000};
    uint32_t input_rate = opus_input_rate(about);
    for (size_t i = 0; input_rate && i < G_N_ELEMENTS(OPUS_RATES); i++) {
        if (input_rate <= OPUS_RATES[i])
            return (int)OPUS_RATES[i];
    }
    return 0;
}

static void note_failure(decoder *self)
{
    if (self->failed_at < 0)
        self->failed_at = clip_builder_seconds(self->out);
}

// No packet ends the stream.
static bool decode_packet(decoder *self, const AVPacket *packet, GError **error)
{
    int status = ffmpeg.avcodec_send_packet(self->codec, packet);
    while (status >= 0 && (status = ffmpeg.avcodec_receive_frame(self->codec, self->frame)) >= 0) {
        if (!clip_builder_add(self->out, self->frame, error))
            return false;
        self->has_gap |= self->failed_at >= 0;
    }
    // Where MP3 files were joined, tags stand among the frames.
    byte_span bytes = packet ? (byte_span){packet->data, (size_t)packet->size} : (byte_span){0};
    if (status == AVERROR(EAGAIN) || status == AVERROR_EOF)
        self->decoded_bytes += bytes.size;
    else if (!span_has_text(bytes, 0, "ID3"))
        note_failure(self);
    return true;
}

// A Vorbis stream's first packet only primes the decoder, so its time should be negative. When all
// the audio is on one Ogg page, libavformat starts it at 0, and so trims that much too much from
// the end; or, if that is more than the last packet, nothing. A short loop would click.
static void mend_vorbis_end(decoder *self, AVPacket *packet, bool is_first)
{
    enum { END_TRIM_AT = 4 };
    if (is_first && packet->pts == 0 && demuxer_is(self->source, "ogg") &&
        self->source->stream->codecpar->codec_id == AV_CODEC_ID_VORBIS)
        self->priming = packet->duration;
    uint8_t *trims = ffmpeg.av_packet_get_side_data(packet, AV_PKT_DATA_SKIP_SAMPLES, NULL);
    if (trims && self->priming) {
        write_le32(trims + END_TRIM_AT,
                   (uint32_t)MAX(read_le32(trims + END_TRIM_AT) - self->priming, 0));
        self->priming = 0;
    }
}

static bool decode_packets(decoder *self, GError **error)
{
    demuxer *source = self->source;
    AVPacket *packet = ffmpeg.av_packet_alloc();
    bool ok = true, is_first = true;
    int status = 0;
    while (ok && (status = ffmpeg.av_read_frame(source->format, packet)) >= 0) {
        if (source->has_logged_error)
            note_failure(self);
        if (packet->stream_index == source->stream->index && packet->size) {
            mend_vorbis_end(self, packet, is_first);
            ok = decode_packet(self, packet, error);
            is_first = false;
        }
        ffmpeg.av_packet_unref(packet);
    }
    ffmpeg.av_packet_free(&packet);
    if (!ok || !decode_packet(self, NULL, error))
        return false;
    clip_builder_flush(self->out);
    if (source->has_logged_error || (status != AVERROR_EOF && !source->io->eof_reached))
        note_failure(self);
    return true;
}

static bool open_codec(decoder *self, GError **error)
{
    const AVStream *stream = self->source->stream;
    const AVCodec *kind = ffmpeg.avcodec_find_decoder(stream->codecpar->codec_id);
    if (!kind)
        return audio_fail(error,
                          "FFmpeg cannot decode its audio (%s, tag 0x%04X); export it as "
                          "PCM WAV or FLAC",
                          ffmpeg.avcodec_get_name(stream->codecpar->codec_id),
                          stream->codecpar->codec_tag);
    if (LIBAVCODEC_VERSION_MAJOR < 60 && kind->id == AV_CODEC_ID_FLAC &&
        stream->codecpar->bits_per_raw_sample == 32)
        return audio_fail(error, "32-bit FLAC needs a Keyon built with FFmpeg 6; make a WAV of it "
                                 "with 'flac -d FILE'");
    self->frame = ffmpeg.av_frame_alloc();
    self->codec = ffmpeg.avcodec_alloc_context3(kind);
    self->codec->pkt_timebase = stream->time_base;
    self->codec->flags |= AV_CODEC_FLAG_BITEXACT;
    if (kind->id == AV_CODEC_ID_FLAC) // whose damage would otherwise be decoded as noise
        self->codec->err_recognition = AV_EF_CRCCHECK | AV_EF_EXPLODE;
    return (ffmpeg.avcodec_parameters_to_context(self->codec, stream->codecpar) >= 0 &&
            ffmpeg.avcodec_open2(self->codec, kind, NULL) == 0) ||
           audio_fail(error, "the header of its %s audio is damaged; export or copy it again",
                      kind->name);
}

// Players skip whatever lies among an MP3's frames, so only its stated length can show a loss.
static bool check_mp3_whole(const decoder *self, GError **error)
{
    enum { MOST_TRIMMED = 3 * 1152 }; // the stated length counts the encoder's delay and padding
    clip *audio = self->out->audio;
    double seconds = clip_builder_seconds(self->out);
    if (demuxer_is(self->source, "mp3") &&
        seconds + MOST_TRIMMED / audio->rate < demuxer_stated_seconds(self->source))
        return fail_as_damaged(self->has_gap ? self->failed_at : seconds, error);
    if (self->source->is_guessed && self->decoded_bytes < self->source->file.size / 2)
        return audio_fail(error, "little of it is MP3 audio; export it again as WAV or FLAC");
    if (self->has_gap && self->failed_at > 0)
        clip_warn(audio, "bytes at %.2f s are not MP3 audio, and were left out; listen there",
                  self->failed_at);
    return true;
}

static bool check_whole(const decoder *self, GError **error)
{
    const double ROUGHNESS = 0.25; // of a stated length
    clip *audio = self->out->audio;
    if (audio && self->source->stream->codecpar->codec_id == AV_CODEC_ID_MP3)
        return check_mp3_whole(self, error);
    double seconds = clip_builder_seconds(self->out) - self->started_at;
    double stated = demuxer_stated_seconds(self->source);
    // What fails after all the stated audio is a tag, or padding.
    bool has_all = audio && stated > 0 && seconds + 0.5 / audio->rate >= stated;
    if (self->failed_at >= 0 && (self->has_gap || !has_all))
        return fail_as_damaged(self->failed_at, error);
    // A pipe leaves a header with an impossible length, and a stream copy with its source's. With
    // video, the length may be the picture's.
    if (audio && stated > seconds + ROUGHNESS && stated <= CLIP_MOST_SECONDS &&
        self->source->format->nb_streams == 1)
        clip_warn(audio,
                  "it holds %.2f s of the %.2f s that its header gives; unless it was cut on "
                  "purpose, copy it again",
                  seconds, stated);
    return true;
}

static void learn_facts(const demuxer *source, decoded_facts *facts)
{
    const char *name = source->format->iformat->name;
    // "mov,mp4,m4a,3gp" would say less than "aac".
    facts->format =
        strchr(name, ',') ? ffmpeg.avcodec_get_name(source->stream->codecpar->codec_id) : name;
    facts->has_unknown_delay = demuxer_is(source, "mp3") && source->stream->start_time <= 0;
    facts->tags.opus_input_rate = opus_input_rate(source->stream->codecpar);
    demuxer_read_tags(source, facts->tags.texts);
}

// A length past the limit may be a bad estimate, or left by a pipe. Seeking tests it quickly.
static demuxer *open_within_limit(byte_span file, const char *path, GError **error)
{
    g_autoptr(demuxer) source = demuxer_open(file, path, error);
    double seconds = source ? (double)source->format->duration / AV_TIME_BASE : 0;
    if (seconds <= CLIP_MOST_SECONDS)
        return g_steal_pointer(&source);
    if (!demuxer_reaches(source, CLIP_MOST_SECONDS))
        return demuxer_open(file, path, error);
    fail_as_too_long(seconds, error);
    return NULL;
}

static bool decode_part(file_part part, const char *path, clip_builder *out, decoded_facts *facts,
                        GError **error)
{
    g_autoptr(demuxer) source = open_within_limit(part.bytes, path, error);
    if (!source)
        return false;
    if (!out->audio)
        out->rate = lower_opus_rate(source->stream->codecpar);
    if (!out->audio && facts)
        learn_facts(source, facts);
    g_auto(decoder) self = {
        .source = source, .out = out, .started_at = clip_builder_seconds(out), .failed_at = -1};
    if (!open_codec(&self, error) || !decode_packets(&self, error))
        return false;
    if (part.is_cut_short)
        return fail_as_damaged(clip_builder_seconds(out), error);
    if (out->audio && source->audio_streams > 1)
        clip_warn(out->audio,
                  "it has %d audio tracks, and only stream %d is used; take another out with "
                  "'ffmpeg -i FILE -map 0:STREAM track.flac'",
                  source->audio_streams, source->stream->index);
    return check_whole(&self, error);
}

clip *decode_file(byte_span file, const char *path, decoded_facts *facts, GError **error)
{
    if (!ffmpeg_load(error))
        return NULL;
    g_auto(clip_builder) out = {0};
    while (file.size) {
        file_part part = first_part_of(file);
        if (!decode_part(part, path, &out, facts, error))
            return NULL;
        file = span_after(file, part.bytes.size);
    }
    if (out.audio && out.audio->frames)
        return g_steal_pointer(&out.audio);
    fail_as_empty(error);
    return NULL;
}

bool decoder_check_header(byte_span file, const char *path)
{
    g_autoptr(demuxer) source = open_within_limit(file, path, NULL);
    return source;
}
