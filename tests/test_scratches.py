"""`suiko scratch`, against a stand-in for decomp.me on loopback."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from support import compilers
from support.games import FLAGS, INCLUDE, Game
from support.projects import Project

from suiko.judge.verdict import compare
from suiko.machine.data import ProjectSymbols
from suiko.machine.function import read_function
from suiko.tools.scratches.compilers import compiler_of, flags_of

RIGHT = "s32 wanted(Actor *a) {\n    /* Mine. */\n    play(STEP);\n    return ask(a->y) + 1;\n}\n"
OWN = "extern s32 secret_plan;\n#define game_one 1\n"
FIELDS = {"name", "compiler", "compiler_flags", "diff_label", "target_asm", "context", "source_code"}


class Site(BaseHTTPRequestHandler):
    """It answers as the site's source says that it does."""

    def do_POST(self):
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, sent))
        if self.path != "/api/scratch":
            status, answer = 307, {}
        elif sent["compiler"] != "gcc2.96":
            status, answer = 400, {"compiler": [f"Unknown compiler: {sent['compiler']}"], "kind": "ValidationError"}
        else:
            status, answer = 201, {"slug": "aB3de", "claim_token": "t:1/2"}
        self.send_response(status)
        if status == 307:
            self.send_header("Location", "/api/scratch")
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def site():
    with HTTPServer(("127.0.0.1", 0), Site) as server:
        server.requests, server.address = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    game = Game(Project(tmp_path_factory.mktemp("scratches") / "my game"))
    game.write("src/a.c", INCLUDE + OWN + game.stub("wanted", RIGHT))
    game.ready().write("mine.c", INCLUDE + RIGHT.replace("+ 1", "+ NAMED(one)"))
    direct = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    return lambda *arguments, **options: game.suiko("scratch", "wanted", *arguments, env=direct, **options)


def test_it_asks_first_and_sends_what_builds_to_a_match(scratch, site):
    arguments = "mine.c", "--site", site.address + "/", "--compiler", "gcc2.96"
    declined = scratch(*arguments)
    assert declined.returncode == 1 and not site.requests and "Nothing was sent." in declined.stderr
    assert (
        f"goes to {site.address}, where anyone can read it" in declined.stderr and "the C in mine.c" in declined.stderr
    )

    done = scratch(*arguments, input="y\n")
    assert (done.returncode, done.stdout) == (0, f"{site.address}/scratch/aB3de\n")
    assert f"{site.address}/scratch/aB3de/claim?token=t%3A1%2F2" in done.stderr
    ((_, sent),) = site.requests
    assert (
        sent.keys() == FIELDS
        and sent == json.loads(scratch(*arguments, "--dry-run").stdout)
        and len(site.requests) == 1
    )
    assert (
        "/* Mine. */" in sent["source_code"]
        and "#define game_one 1" in sent["context"]
        and FLAGS in sent["compiler_flags"]
    )
    assert not any(word in json.dumps(sent) for word in ("secret_plan", "lives", "NONMATCH", "include", "my game"))
    # The site has nothing but what was sent.
    target = compilers.assembled("thumb", sent["target_asm"])
    candidate = compilers.compiled("gcc-thumb", sent["context"] + sent["source_code"], sent["compiler_flags"])
    functions = (read_function(compilers.as_object(data), sent["diff_label"]) for data in (target, candidate))
    assert compare(*functions, ProjectSymbols()).matched


def test_what_goes_wrong_is_named(scratch, site):
    failures = {
        "No site is named": ("--compiler", "gcc2.96"),
        "Name one with --compiler": ("--site", site.address),
        "Unknown compiler: nonesuch": ("--site", site.address, "--compiler", "nonesuch"),
        "It has moved to": ("--site", site.address + "/old", "--compiler", "gcc2.96"),
        "is no site's address": ("--site", "file:///etc", "--compiler", "gcc2.96"),
    }
    for message, arguments in failures.items():
        done = scratch(*arguments, "--yes")
        assert (done.returncode, done.stdout) == (2, "") and message in done.stderr
    # With no C anywhere, it is the lifter's.
    assert len(site.requests) == 2 and "play(4);" in site.requests[0][1]["source_code"]


@pytest.mark.parametrize(
    ("platform", "script", "compiler", "flags"),
    [
        ("gba", "cpp -I include -D EU {{cFilePath}} | tools/agbcc/bin/old_agbcc -Werror -O2 -mthumb-interwork -o {{objStem}}.s -", "old_agbcc", "-O2 -mthumb-interwork"),
        ("n64", "tools/ido/linux/5.3/cc -c -G 0 -Iinclude -DX=1 -woff 624,649 -Wab,-r4300_mul -mips2 -O2 -o '{{objFilePath}}' '{{cFilePath}}'", "ido5.3", "-G 0 -Wab,-r4300_mul -mips2 -O2"),
        ("ps1", "gcc -E -Iinclude {{cFilePath}} | tools/gcc-2.8.1-psx/cc1 -quiet -O2 -G8 > {{objStem}}.s", "gcc2.8.1-psx", "-O2 -G8"),
        ("gc", "wibo build/compilers/GC/1.2.5n/mwcceppc.exe -O4,p -pragma 'cats off' -i include -c {{cFilePath}} -o {{objFilePath}}", "mwcc_233_163n", "-O4,p -pragma 'cats off'"),
        ("n64", "cc -O1 -c {{cFilePath}}", "", "-O1"),
    ],
)  # fmt: skip
def test_the_compiler_and_its_flags_are_read_from_the_command(platform, script, compiler, flags):
    assert (compiler_of(script, platform), flags_of(script)) == (compiler, flags)
