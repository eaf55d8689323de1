"""A volume for one play, the two buses' volumes, and fades."""
import pytest
from support import vgm
from support.beeb import MODEL_B, Beeb, Driver, heard, preview_writes, states
from support.tool import ROOT

ALL = ["volume", "bus-volume", "fade"]
DRONE = {"basic": "SOUND &13,-15,100,255"}
TUNE = {"notes": "tempo=60 loop C5/1", "channel": 1,
        "instrument": "ENVELOPE 1,1,0,0,0,0,0,0,126,0,0,-126,126,126"}
KINDS = {
    "plain": {"basic": "SOUND 1,-15,53,2"},
    "queued": {"basic": ":".join(f"SOUND 1,-{15 - note},{note},1" for note in range(8))},
    "envelope": {"basic": "ENVELOPE 1,1,2,0,0,9,0,0,60,-4,0,-9,126,70:SOUND 2,1,53,5"},
    "listing": {"basic": "FOR I=0 TO 8:SOUND &11,I-15,I*8,1:T=INKEY(4):NEXT"},
    "sweep": {"basic": "SOUND &11,-15,53,1", "sweep": {"to": 60}},
    "synth": {"synth": {"pitch": "A4", "volume": ["0dB", "-12dB"], "length": "200ms"}},
    "tune": {"notes": "tempo=600 C4 E4 G4"},
    "sequence": {"notes": "tempo=600 instrument=piano C4 kick E4 C2"},
    "vgm": {"file": "a.vgm"},
}


def levels(changes, channel):
    return [(tick, level) for tick, _, level in heard(changes, channel)]


def each_tick(changes, ticks):
    now, found = (0,) * 4, []
    for tick in range(ticks):
        now = changes[tick].loudness if tick in changes else now
        found.append(now)
    return found


@pytest.mark.parametrize("kind", KINDS)
def test_the_volumes_of_the_call_the_bus_and_the_master_add_up_on_every_kind(bbc, kind):
    frames = [vgm.tone(2, 200 + frame) + vgm.level(2, 15 - frame) for frame in range(12)]
    (bbc.keyon / "a.vgm").write_bytes(vgm.make_vgm(frames))
    bbc.define({"a": KINDS[kind]}, controls=ALL)
    own, other = ("music", "sfx")[::1 if kind in ("tune", "sequence", "vgm") else -1]
    full = each_tick(bbc.preview(1, (0, "play: a")), 100)
    events = [(0, "volume: 14"), (0, f"bus-volume: {own}, volume: 13"), (0, "play: a, volume: 12"),
              (0, f"bus-volume: {other}, volume: 0"), (1000, "volume: 15"),
              (1000, f"bus-volume: {own}, volume: 15"), (1000, "play: a")]
    played = each_tick(bbc.preview(2, *events), 200)
    assert played[:100] == [tuple(max(level - 6, 0) for level in tick) for tick in full]
    assert played[100:] == full and max(map(max, full)) > 12


def test_notes_in_one_queue_keep_their_own_volumes_and_pitches(bbc):
    bbc.define({"a": KINDS["plain"]}, controls="volume")
    changes = bbc.preview(1, (0, "play: a, volume: 9"), (0, "play: a"),
                          (0, "play: a, pitch: 100, volume: 3"),
                          (500, "play: a, after: 100ms, volume: 7"))
    assert heard(changes, 1) == [(1, 469, 9), (10, 469, 15), (20, 237, 3), (30, 237, 0),
                                 (59, 469, 7), (68, 469, 0)]


@pytest.mark.parametrize("music", [TUNE, {"notes": "tempo=60 loop C5/1@organ", "channel": 1}])
def test_a_borrowed_channel_has_the_volume_of_whoever_has_it(bbc, music):
    bbc.define({"tune": music, "a": KINDS["plain"]}, controls="bus-volume")
    full = each_tick(bbc.preview(1, (0, "play: tune")), 100)[80][1]
    played = each_tick(bbc.preview(1, (0, "play: tune"), (200, "bus-volume: music, volume: 10"),
                                   (400, "play: a")), 100)
    assert [played[tick][1] for tick in (30, 45, 80)] == [full - 5, 15, full - 5]


@pytest.mark.parametrize("counts", [1, 7, 60, 255])
def test_a_fade_is_even_ends_on_time_and_leaves_the_other_bus(bbc, counts):
    bbc.define({"tune": TUNE | {"notes": "tempo=20 loop C5/1"}, "drone": DRONE}, controls="fade")
    changes = bbc.preview(11, (0, "play: tune"), (0, "play: drone"),
                          (100, f"fade: music, volume: 3, over: {20 * counts}ms"),
                          (5500, f"fade: music, volume: 15, over: {20 * counts}ms"))
    played = [tick[1] for tick in each_tick(changes, 1100)]
    steps = [12 * count // counts for count in range(counts + 1)]
    assert played[10:11 + 2 * counts:2] == [15 - step for step in steps]
    assert played[550:551 + 2 * counts:2] == [3 + step for step in steps]
    assert levels(changes, 3) == [(1, 15)]


def test_a_fade_out_stops_its_bus_and_the_next_tune_is_at_the_players_volume(bbc):
    bbc.define({"tune": TUNE, "drone": DRONE}, controls=ALL)
    played = each_tick(bbc.preview(
        4, (0, "bus-volume: music, volume: 13"), (0, "play: tune"), (0, "play: drone"),
        (100, "fade-out: music, over: 640ms"), (1000, "play: tune"),
        (1200, "fade-out: music, over: 640ms"), (1500, "play: tune"),  # cuts that short
        (2500, "fade-out: sfx"), (3000, "fade: music, volume: 0"), (3000, "play: tune"),
        (3000, "fade: music, volume: 15, over: 300ms")), 400)
    assert [played[tick][1] for tick in (9, 42, 90, 110, 148, 160, 240, 302, 316, 340)] == [
        13, 5, 0, 13, 6, 13, 13, 0, 6, 13]
    assert [played[tick][3] for tick in (240, 251, 399)] == [15, 0, 0]


def test_a_scene_is_told_which_control_it_needs(bbc):
    bbc.define({"a": DRONE})
    scene = bbc.scene(1, (0, "play: a, volume: 3"), (0, "bus-volume: sfx, volume: 3"),
                      (0, "fade-out: sfx"))
    message = bbc.keyon.run("render", "--scene", scene, "-o", "a.wav", status=1).stderr
    assert all(f"add '{word}' to 'controls'" in message for word in ALL)


@pytest.mark.parametrize("settings", [{}, {"update": "polled"}, {"driver": "mos"}])
def test_the_disc_has_the_previews_levels(bbc, settings):
    bbc.define({"a": KINDS["envelope"], "b": KINDS["plain"] | {"bus": "music"}}, controls=ALL,
               **settings)
    scene = bbc.scene(2, (0, "play: a"), (0, "play: b, volume: 9"), (500, "play: a, volume: 10"),
                      (500, "bus-volume: music, volume: 12"),
                      (500, "play: b, pitch: 9, volume: 14"),
                      (1000, "fade: music, volume: 8, over: 100ms"), (1300, "play: b"))
    previewed = states(preview_writes(bbc.keyon, "--scene", scene))
    with Beeb(MODEL_B, bbc.disc("--scene", scene)) as beeb:
        beeb.wait(1.7)
        played = states(beeb.writes())
    for changes in previewed, played:
        assert [level for _, level in levels(changes, 1)][-6:] == [9, 0, 11, 0, 5, 0]
        peaks = [level for _, level in levels(changes, 2)]
        assert (max(peaks), max(peaks[len(peaks) - peaks[-2::-1].index(0) - 1:])) == (15, 10)


def test_basic_sets_volumes_and_fades(bbc):
    bbc.build({"drone": DRONE}, controls=ALL, origin=0x6000)
    with Beeb(stays_in_basic=True) as beeb:
        Driver(beeb, bbc.output, "game")
        beeb.type((bbc.output / "game.bas").read_text() + """10 PROCkeyon:CALL keyon_install%
20 A%=bus_sfx%:X%=13:CALL keyon_set_bus_volume%
30 A%=snd_drone%:X%=8:CALL keyon_play_volume%
40 A%=bus_sfx%:Y%=32:CALL keyon_fade_out%:END
RUN
""")
        beeb.wait(3)
        assert "at line" not in beeb.screen()
        played = [level for _, level in levels(states(beeb.writes()), 3)]
    assert played[-7:] == [6, 5, 4, 3, 2, 1, 0] and played[-8:-7] != [7]


@pytest.mark.parametrize("is_allowed, most", [(False, 1700), (True, 70)])
def test_a_sequence_keeps_interrupts_off_only_briefly(bbc, is_allowed, most):
    notes = (ROOT / "examples/lanterns/lanterns.notes").read_text()
    instruments = dict.fromkeys(["fiddle", "whistle", "stab"], {"like": "lead"})
    report = bbc.build({"tune": {"notes": notes}}, update="manual", allow_interrupts=is_allowed,
                       instruments=instruments | {"zap": {"like": "tom"}})
    with Beeb(seed=None) as beeb:
        driver = Driver(beeb, bbc.output, "game")
        driver("install")
        beeb.writes()
        play, update, tune = map(driver.symbols.get, ["keyon_play", "keyon_update", "SND_TUNE"])
        assert beeb.longestMasked(play, tune, 0, 0) < most
        ticks = [beeb.longestMasked(update, 0, 0, 0) for _ in range(60)]
        written = [write.byte for write in beeb.writes()]
    assert report["sounds"]["tune"]["cycles"]["start"] > 5000
    assert 0 < max(ticks) < (most if is_allowed else 4000)
    previewed = preview_writes(bbc.keyon, "--sound", "tune", "--length", "1s")
    assert len(written) > 50 and bytes(written) in bytes(write.byte for write in previewed)
