"""Songs in banks that come and go, as a game's levels do."""
import pytest

from support import audio, songs
from support.songs import files

CONSOLES = ["ps1", "dreamcast"]


def notes(*played, beats=1):
    """A song of (program, key) in turn."""
    track = files.Track()
    for i, (program, key) in enumerate(played):
        track.program(i * beats, program)
        track.note(i * beats, key, beats)
    return [track]


def write_noises(path, *lengths):
    files.write_soundfont(path, [
        files.Preset(f"Noise {i}", i, [files.Zone(audio.noise(seconds, seed=i), audio.RATE, 69)])
        for i, seconds in enumerate(lengths)])


def samples_of(report, bank):
    return {each["name"]: (each["start"], each["bytes"]) for each in report["memory"]["regions"]
            if bank in each.get("banks", ())}


def test_a_song_is_stored_as_if_alone_whatever_other_levels_need(keyon):
    write_noises(keyon / "noises.sf2", 0.5, 1.4, 1.4)
    settings = "fit: auto\neffort: fast\nps1: {reserve: 460KiB}\ndreamcast: {reserve: 1890KiB}\n"
    calm = notes((0, 69), beats=0.5)
    storm = notes((0, 105), (0, 69), (1, 69), (2, 69), beats=3)
    songs.project(keyon, dict(calm=calm), settings, font="noises.sf2")
    alone = keyon.build()
    songs.project(keyon, dict(storm=storm, calm=calm),
                  settings + "banks: {sea: [storm], port: [calm]}", font="noises.sf2")
    for target, report in keyon.build().items():
        assert report["sounds"]["storm"]["fitted"] >= 2
        assert list(samples_of(report, "port")) == ["Noise 0"]
        for field in ("bytes", "lowest-rate", "fitted"):
            assert report["sounds"]["calm"][field] == alone[target]["sounds"]["calm"][field]


def test_songs_that_are_loaded_together_share_a_sample_that_suits_both(keyon):
    write_noises(keyon / "noises.sf2", 1)
    brief, whole = notes((0, 69), beats=0.25), notes((0, 69), beats=2)
    songs.project(keyon, dict(left=brief, apart=brief, right=brief, between=whole),
                  "banks: {a: [left], b: [apart], c: [right], "
                  "d: {sounds: [between], with: [[a], [c]]}}", font="noises.sf2", targets="[ps1]")
    report = keyon.build()["ps1"]
    assert samples_of(report, "a") == samples_of(report, "c") == samples_of(report, "d")
    assert report["sounds"]["apart"]["bytes"] < report["sounds"]["left"]["bytes"] / 4


def long_song(count):
    track = files.Track()
    for i in range(count):
        track.note(i / 4, 57 + i * i % 23, 0.2, 40 + i * i % 83)
    return [track]


def test_a_long_sequence_takes_no_sound_ram_from_other_levels(keyon):
    def free_beside_short(other):
        songs.project(keyon, dict(other=other, short=notes((0, 69), beats=4), sting=notes((1, 81))),
                      "banks: {a: [short], b: [other]}", targets="[dreamcast]")
        return [each["free"] for each in keyon.build()["dreamcast"]["sets"]]

    modest, long = free_beside_short(long_song(1)), free_beside_short(long_song(2000))
    assert long[0] == modest[0] and long[1] < modest[1] - 8000


def test_a_level_may_have_samples_where_another_has_its_sequence(keyon):
    songs.project(keyon, dict(long=long_song(2000), short=notes((0, 81), beats=4),
                              jingle="notes: C5"),
                  "banks: {a: [short], b: [long]}", targets="[dreamcast]")
    report = keyon.build()["dreamcast"]
    (in_a, _), (in_b, _) = (min(samples_of(report, bank).values()) for bank in "ab")
    assert in_a < in_b - 8000
    frames = songs.play(keyon, "dreamcast", 3, "at: 0s, play: short", "at: 0.5s, unload: a",
                        "at: 0.5s, load: b", "at: 1s, play: long", "at: 1.5s, unload: b",
                        "at: 1.5s, load: a", "at: 2s, play: short")
    heard = [songs.hertz_between(frames, at + 0.03, at + 0.09) for at in (0, 1, 2)]
    assert heard == pytest.approx([880, 220, 880], 0.01)


@pytest.mark.parametrize("first, second", ["ad", "da"])
def test_a_bank_is_refused_where_samples_and_another_sets_tables_would_meet(keyon, first, second):
    tune, banks = notes((0, 81), beats=4), dict(a="short", d="long")
    songs.project(keyon, dict(short=tune, twin=tune, third=tune, long=long_song(2000)),
                  "banks: {a: [short], c: {sounds: [twin], with: [[d], [e]]}, d: [long], "
                  "e: [third]}", targets="[dreamcast]")
    frames = songs.play(keyon, "dreamcast", 2, "at: 0s, unload: a", f"at: 0s, load: {first}",
                        f"at: 0.1s, load: {second}", f"at: 0.5s, play: {banks[second]}",
                        f"at: 1s, play: {banks[first]}")
    assert songs.level_between(frames, 0, 0.95) == 0
    assert songs.hertz_between(frames, 1.03, 1.09) == pytest.approx(dict(a=880, d=220)[first], 0.01)


def test_the_error_names_the_level_that_no_rate_can_fit(keyon):
    write_noises(keyon / "noises.sf2", 1, 3)
    songs.project(keyon, dict(fixed=(notes((0, 69), beats=2), "rate: 44100"),
                              larger=notes((1, 69), beats=6)),
                  "fit: auto\neffort: fast\nps1: {reserve: 490KiB}\n"
                  "banks: {a: [larger], b: [fixed]}",
                  font="noises.sf2", targets="[ps1]")
    assert "the bank b is" in keyon.errors("build")


def two_levels(keyon):
    songs.project(keyon, dict(low=notes((0, 57), beats=8), high=notes((0, 81), beats=8)),
                  "banks: {a: {sounds: [low], with: b}, b: [high]}")


@pytest.mark.parametrize("target", CONSOLES)
@pytest.mark.parametrize("unloaded, hertz", [((), (220, 880)), ("b", (220, 220)),
                                             ("a", (880, 880)), ("ab", None), ("ba", None)])
def test_unloading_during_a_switch_ends_only_that_banks_song(keyon, target, unloaded, hertz):
    two_levels(keyon)
    frames = songs.play(keyon, target, 3, "at: 0s, play: low", "at: 0.2s, switch: low, to: high",
                        *(f"at: 0.5s, unload: {bank}" for bank in unloaded))
    if hertz:
        heard = [songs.hertz_between(frames, at, at + 0.5) for at in (1, 2.4)]
        assert heard == pytest.approx(hertz, 0.01)
    else:
        assert songs.level_between(frames, 0.7, 3) == 0


def test_a_switch_to_a_song_that_is_not_loaded_draws_a_warning_and_changes_nothing(keyon):
    two_levels(keyon)
    scene = songs.write_scene(keyon, 3, ["at: 0s, unload: b", "at: 0s, play: low",
                                         "at: 0.2s, switch: low, to: high"])
    done = keyon.run("render", "--target", "ps1", "--scene", scene, "-o", "out.wav")
    assert "no loaded bank has 'high'" in done.stderr
    frames = audio.read_wav(keyon / "out.wav")
    assert songs.hertz_between(frames, 2.4, 3) == pytest.approx(220, 0.01)
