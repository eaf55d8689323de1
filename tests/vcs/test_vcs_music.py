"""The music player: when it is used, what it costs, and how it shares the channels."""
import re

import pytest

from support import tiatracker, vcs
from support.tool import SHARED_AUDIO

DUET = dict(notes="loop voice=1 C5/2 E5 voice=2 C3/8 E3/2 G3/4.")
SOLO = dict(notes="loop A4/4 B4")
ZAP, HUM = (8, 10, 9), (6, 20, 7)
PLAYER = dict(music_player=True)


def play(keyon, sounds, events, frames):
    keyon.write("keyon.yaml", vcs.project(sounds, **PLAYER))
    return vcs.play_audibly(keyon, [(at, dict(play=name)) for at, name in events], frames)


def report_of(keyon, sounds, **settings):
    keyon.write("keyon.yaml", vcs.project(sounds, **settings))
    return keyon.build()["vcs"]


def onsets(channel):
    return [i for i, frame in enumerate(channel) if frame and (i == 0 or frame != channel[i - 1])]


def test_a_minute_in_two_voices_fits_504_bytes(keyon):
    case = SHARED_AUDIO.parent / "cases/minute-tune/keyon.yaml"
    if not case.exists():
        pytest.skip("../shared/cases is absent")
    keyon.write("keyon.yaml", case.read_text())
    assert keyon.build()["vcs"]["memory"]["used"] <= 504


def test_plain_tunes_stay_with_the_driver_while_they_fit(keyon):
    def has_player(notes, **settings):
        return "music-player" in report_of(keyon, dict(a=dict(notes=notes)), **settings)["features"]
    assert not has_player("loop C4 E4")
    assert has_player("loop C4 E4", **PLAYER)
    assert not has_player("loop (C4/8 E5)x60")
    assert "'music-player: true' usually takes fewer" in keyon.run("build").stdout
    assert has_player("loop (C4/8 E5)x300")
    assert has_player("loop instrument=pluck C4 E4")
    assert not has_player("loop instrument=pluck C4 E4", music_player=False)


def test_the_budget_tells_tunes_from_a_fanfare_that_is_an_effect(keyon):
    def budget(**keys):
        keyon.write("keyon.yaml",
                    vcs.project(dict(duet=DUET, win=dict(notes="C5/8 E5 G5", **keys)), **PLAYER))
        text = keyon.run("build").stdout
        return re.findall(r"^  (\w+) +\$.*  tune", text, re.M), "'win' is an effect" in text
    assert budget() == (["duet"], True)
    assert budget(bus="sfx") == (["duet"], False)
    assert budget(bus="music") == (["duet", "win"], False)


def test_a_tune_too_long_for_messages_is_offered_the_player(keyon):
    keyon.write("keyon.yaml",
                vcs.project(dict(a=dict(notes="loop (C5/8 E5)x300")), music_player=False))
    assert "or allow the 'music-player'" in keyon.errors("build")


def test_repeats_cost_little_however_they_are_written(keyon):
    def size(text):
        report = report_of(keyon, dict(a=dict(notes="tempo=133 " + text, bus="music")), **PLAYER)
        return report["rom"]["music"], "transposition" in report["features"]
    steps = [0, 4, 7, 2, 11, 9, 5, 0, 7, 12, 4, 2, 9, 11, 5, 7, 0, 2, 5, 9, 4, 12, 11, 7] * 2
    names = "C C# D D# E F F# G G# A A# B".split()

    def phrase(root):
        keys = (root + step + i // 24 for i, step in enumerate(steps))
        return "".join(f"{names[key % 12]}{4 + key // 12}/8 " for key in keys)
    once, _ = size(phrase(0))
    assert size(phrase(0) * 8) == size(f"({phrase(0)})x8")
    assert size(phrase(0) * 8)[0] <= once + 8
    moved, transposes = size("".join(phrase(root) for root in (0, 5, 2, 7, 3, 8)))
    assert transposes and moved <= once + 80


def test_leap_frames_keep_the_tempo_through_its_changes(keyon):
    beats = [(137, 24), (97, 16), (171, 24)]
    text = " ".join(f"tempo={tempo} (C5/16 E5 G5 E5)x{count}" for tempo, count in beats)
    played = play(keyon, dict(a=dict(notes=text, bus="music")), [(0, "a")], 1800)[0]
    assert "leap-frames" in keyon.build()["vcs"]["features"]
    lengths = [59.9227 * 15 / tempo for tempo, count in beats for _ in range(4 * count)]
    assert len(onsets(played)) == len(lengths)
    for index, frame in enumerate(onsets(played)):
        assert frame == pytest.approx(sum(lengths[:index]), abs=1.5 + 0.002 * frame)


def test_a_drum_overlays_a_note_and_plays_out_in_a_rest(keyon):
    tune = dict(notes="voice=1 C5/1 voice=2 C3/2 r voice=3 snare/2 snare")
    bass = play(keyon, dict(a=tune), [(0, "a")], 120)[1]
    assert [frame[0] == 6 for frame in bass[:6]] == [False] * 3 + [True] * 3
    assert bass[60:63] == bass[:3] and bass[64][0] == 8 and bass[119] is None


def test_effects_borrow_either_channel_and_give_it_back(keyon):
    sounds = dict(tune=DUET, zap=vcs.rows([ZAP] * 12), hum=vcs.rows([HUM] * 20))
    alone = play(keyon, sounds, [(0, "tune")], 80)
    assert all(alone[0] + alone[1]) and alone[1][9] != alone[1][22]
    assert play(keyon, sounds, [(0, "tune"), (10, "zap"), (15, "hum")], 80) == [
        alone[0][:15] + [HUM] * 20 + alone[0][35:], alone[1][:10] + [ZAP] * 12 + alone[1][22:]]


def test_a_tune_keeps_its_channels_from_lower_priorities(keyon):
    sounds = dict(duet=DUET | dict(priority=5), solo=SOLO | dict(priority=5),
                  other=SOLO | dict(channel=1, priority=9), zap=vcs.rows([ZAP] * 9, priority=4),
                  hum=vcs.rows([HUM] * 9, priority=5), fixed=vcs.rows([HUM] * 9, channel=0))

    def heard(*names):
        return [channel[-1] for channel in play(keyon, sounds, enumerate(names), len(names))]
    duet, solo = heard("duet"), heard("solo")
    assert heard("duet", "zap") == duet
    assert heard("duet", "hum", "hum") == [HUM, HUM]
    assert heard("solo", "zap", "zap", "fixed") == [solo[0], ZAP]
    assert heard("other", "zap") == [ZAP, solo[0]]
    assert heard("other", "duet") == [None, solo[0]]
    assert heard("duet", "solo") == solo


def test_stopping_a_tune_leaves_an_effect_playing(keyon):
    keyon.write("keyon.yaml", vcs.project(dict(tune=DUET, zap=vcs.rows([ZAP] * 4)), **PLAYER))
    events = [(0, dict(play="tune")), (1, dict(play="zap")), (2, dict(stop="tune"))]
    first, second = vcs.play_audibly(keyon, events, 7)
    assert first[1] and first[2:] == [None] * 5 and second[1:] == [ZAP] * 4 + [None] * 2


def test_rows_on_the_music_bus_are_a_song_too(keyon):
    frames = vcs.random_frames(300, seed=2)
    played = play(keyon, dict(a=vcs.rows(frames, bus="music", loop=True)), [(0, "a")], 600)
    assert played == [vcs.audible(frames * 2), [None] * 600]


def test_a_song_that_leaves_no_room_for_text_still_has_a_sound_test(keyon):
    keyon.write("keyon.yaml", vcs.project(dict(a=vcs.long_tune(3150))))
    events = [(0, dict(play="a"))]
    assert vcs.play_in_mame(keyon, events, 60) == vcs.play_audibly(keyon, events, 60)
    assert "screen is blank" in keyon.run("soundtest", "-o", "test.a26").stderr
    recording = vcs.run_in_mame(keyon, "test.a26", 1, presses=[(5, "Button 1")])
    assert set(recording.frame_lines) == {262} and recording.writes


@pytest.mark.parametrize("sounds, settings, message", [
    (dict(a=DUET), dict(rom=128), "bytes of ROM, and 'rom' allows 128; shorten some, such as 'a'"),
    (dict(a=vcs.long_tune(5000)), {}, "bytes of ROM, and 'rom' allows 3,584"),
    (dict(a=vcs.long_tune(9000)), {}, "too long or too varied for the music player's tables"),
    (dict(a=DUET), dict(ram=0xF4), "11 bytes from $F4 leave no room for its 2 of stack; use $F3"),
    ({f"a{i}": SOLO for i in range(31)}, {}, "the music player has IDs for 30 tunes")])
def test_what_does_not_fit_is_an_error(keyon, sounds, settings, message):
    keyon.write("keyon.yaml", vcs.project(sounds, **settings, **PLAYER))
    assert message in keyon.errors("build")


def test_the_budget_divides_the_music_among_the_songs(keyon):
    tiatracker.write(keyon / "song.ttt", tiatracker.looping_song())
    report = report_of(keyon, dict(a=DUET, b=dict(file="song.ttt"), zap=vcs.rows([ZAP])))
    assert report["ram"]["bytes"] <= 18 and report["cycles"]["call-in"] == "vblank"
    assert sum(report["sounds"][name]["bytes"] for name in "ab") == report["rom"]["music"]
    assert sum(report["rom"][part] for part in ("code", "tables", "data", "music")) == \
        report["memory"]["used"]
