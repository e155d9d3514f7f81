"""`run --all --apply --time`: the rehearsal, the clock, the part that is chosen, other versions, and a second night."""

import re

import click
import pytest
import yaml
from support.repositories import BRANCH, LINKED, builds_to_its_checksum, commit_all, git, shown, subjects, with_matches
from test_index import body
from test_splitting import SOURCES, lay_out, linked_objects, matched

from suiko import api, night
from suiko.cli.options import duration
from suiko.config import load_config
from suiko.runs.catalogue import Catalogue
from suiko.runs.queue import Queue
from suiko.runs.record import Attempt, Result
from suiko.runs.tasks import Task
from suiko.tools.choosing import Filters, filtered

NIGHT = ("run", "--all", "--apply", "-j", "1", "--stages", "lift")


def configure(game, **integrator):
    game.write("suiko.yaml", yaml.safe_dump({"global": {"build": "make"}, "plugins": {"integrator": integrator}}))


def test_a_second_night_adds_to_the_first_and_keeps_the_users_edits(game, tmp_path):
    lay_out(game, game.stub("old", body("old", 9)))
    game.write("suiko.yaml", "global: {build: make, claimed: [third, src/a.c]}")
    done = game.suiko(*NIGHT, "--time", "1h", "--range", "fourth..second", "--skip", "nothing")
    assert done.returncode == 0 and subjects(game) == ["Match 2 functions in src/second.c"], done.stderr
    assert "it would commit" in done.stderr and "'nothing' is to be left out" in done.stderr
    assert linked_objects(game) == ["src/a", "asm/code", "src/second", "asm/fifth", "src/b"]

    git(game, "merge", "-q", BRANCH)
    git(game, "mv", "src/second.c", "src/mine.c")
    game.write("link.ld", (game.root / "link.ld").read_text().replace("second", "mine"))
    edited = (game.root / "src/mine.c").read_text().replace("s32 fourth", "/* Mine. */\ns32 Renamed")
    game.write("src/mine.c", edited)
    configure(game)
    commit_all(game.build(), "Name things")
    done = matched(game, "third", run="2999-01-01-000000").suiko("apply")
    before, after = edited.split('INCLUDE_ASM("asm/stubs/second", third);\n')
    text = shown(game, "src/mine.c").decode()
    assert text.startswith(before) and text.endswith(after) and "s32 third(" in text
    assert done.returncode == 0 and "passed over: fourth" in done.stdout and builds_to_its_checksum(game.root, tmp_path)


def test_a_broken_set_up_shows_before_anything_is_searched(game):
    lay_out(game, sources={"first": SOURCES["first"]})
    configure(game, verifyBuildScript="make && test ! -e src/first.c || { echo no new files >&2; exit 1; }")
    done = game.suiko(*NIGHT)
    assert done.returncode == 2 and "no new files" in done.stderr and "Nothing was searched" in done.stderr
    configure(game, autoAction="push")
    done = game.suiko("doctor")
    assert done.returncode == 1 and "no remote `origin`" in done.stdout
    assert not (game.root / "suiko-runs").exists() and not git(game, "branch", "--list", BRANCH)


JAPAN = """japan: $(OBJECTS:build/%=build/jp/%)
\tarm-none-eabi-ld -T jp.ld -o build/jp/game.elf
build/jp/%.o: %.c
\tmkdir -p $(@D); $(CC) $(CFLAGS) -DJAPAN -c $< -o $@
build/jp/%.o: %.s
\tmkdir -p $(@D); arm-none-eabi-as -mcpu=arm7tdmi $< -o $@
"""


def test_the_other_versions_keep_their_bytes(game):
    lay_out(game, sources={name: SOURCES[name] for name in ("first", "second")})
    game.makefile(LINKED + JAPAN)
    game.write("jp.ld", (game.root / "link.ld").read_text().replace("build/", "build/jp/"))
    header = (game.root / "include/game.h").read_text()
    game.write("include/game.h", header + "#ifdef JAPAN\n#define TWO 3\n#else\n#define TWO 2\n#endif\n")
    configure(game, otherBuilds=["make japan"])
    commit_all(game).build("make japan")
    with_matches(game, first=SOURCES["first"], second=SOURCES["second"].replace("+ 2", "+ TWO"))
    done = game.suiko("apply")
    assert subjects(game) == ["Match first"] and "changes the bytes of build/jp/game.elf" in done.stdout, done.stdout
    assert b"build/jp/src/first.o(.text)" in shown(game, "jp.ld")
    configure(game, otherBuilds=["make CFLAGS=-DJAPAN"])
    assert "a build folder of its own" in game.suiko("apply").stderr


class Clock:
    """It moves only when a test says so."""

    now = 0.0

    def monotonic(self):
        return self.now


def test_time_that_is_left_over_goes_to_the_misses_until_it_is_up(game, monkeypatch):
    stubborn = 's32 hard(s32 a) { s32 b = ask(a); __asm__ volatile("mov r0, r0"); return b * lives + score; }\n'
    lay_out(game, sources={"first": SOURCES["first"], "hard": stubborn})
    monkeypatch.setattr(night, "time", clock := Clock())
    turns = []

    def note(result):
        turns.append(result.function)
        clock.now += 400

    run = api.load_project(game.root).run(stages=["lift", "search"], budget=0.05, jobs=1, seconds=1000, on_result=note)
    hard = next(result for result in run.results if result.function == "hard")
    assert turns == ["first", "hard", "hard"] and run.state == "finished" and hard.source
    assert [report.stage for report in hard.stages] == ["lift", "search"] * 2
    run = api.load_project(game.root).run(stages=["lift"], jobs=1, seconds=300, on_result=note)
    assert [result.function for result in run.results] == ["first"] and run.state == "interrupted"


def test_matches_that_there_is_no_time_for_are_put_off(game, monkeypatch):
    lay_out(game, sources={"first": SOURCES["first"]})
    # The night's clock stands still, so its end is long past by the real one.
    monkeypatch.setattr(night, "time", Clock())
    monkeypatch.setattr("suiko.stages.integrate.ordering.time", later := Clock())

    def pass_the_end(_):
        later.now = 2000

    run = api.load_project(game.root).run(stages=["lift"], jobs=1, seconds=1000, apply=True, on_result=pass_the_end)
    assert "There was no time for 1 of them. `suiko apply` adds those." in run.warnings
    assert not git(game, "branch", "--list", BRANCH)


def miss(distance, cpu_seconds):
    return Result("f", "", cpu_seconds=cpu_seconds, attempts=[Attempt("search", "", False, distance, 0)])


def test_near_misses_get_more_time_and_those_that_cannot_use_it_get_none(tmp_path):
    queue = Queue([Task(name, tmp_path) for name in ("far", "near", "idle", "draftless")], False, 10, True)
    distances, spent = [100, 1, 1, None], [0.0] * 4
    while sum(spent) < 2000:
        turn = queue.take()
        spent[turn.number] += 1 if turn.task.function == "idle" else turn.budget or 10
        queue.finish(turn.number, miss(distances[turn.number], spent[turn.number]))
    assert spent[1] > 3 * spent[0] > 30 and spent[2:] == [1, 10]


def test_a_range_may_cross_files_and_parts_can_be_skipped(game):
    lay_out(game, game.stub("old", body("old", 9)))

    catalogue = Catalogue(load_config(game.root / "suiko.yaml"))

    def listed(**part):
        return [entry.name for entry in filtered(catalogue, catalogue.index.entries, Filters(**part))]

    assert set(listed(ranges=[" old .. code.s:fourth"], skipped=["first..second"])) == {"old", "third", "fourth"}
    assert listed(skipped=["ASM\\code.s", "*/b.c", "a.c:before"]) == ["old"]
    with pytest.raises(api.SuikoError, match="Write it as FIRST"):
        listed(ranges=["first"])


@pytest.mark.parametrize(
    ("text", "seconds"), [("8h", 28_800), (" 1H 30min", 5400), ("1.5 hours", 5400), ("45s", 45), ("1d", 86_400)]
)
def test_lengths_of_time(text, seconds):
    assert duration(None, None, text) == seconds


@pytest.mark.parametrize("text", ["8", "0h", "-1h", "1h30", "soon", "1,5h", "1month"])
def test_what_is_no_length_of_time(text):
    with pytest.raises(click.BadParameter, match=re.escape("8h, 90m")):
        duration(None, None, text)
