"""The small game as a git repository that links to a checksum, with matches that wait to be applied."""

import json
import subprocess

import yaml

LINKED = """all: check
check: game.bin
\tsha1sum -c game.sha1
game.bin: $(OBJECTS) link.ld
\tarm-none-eabi-ld -T link.ld -o build/game.elf && arm-none-eabi-objcopy -O binary build/game.elf $@
"""
NO_LINK = LINKED.replace("all: check\n", "")
BRANCH = "suiko/matches"


def git(game, *arguments, folder="."):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@localhost", "-c", "core.autocrlf=false"]
    return subprocess.run(
        ["git", *identity, *arguments], cwd=game.root / folder, capture_output=True, check=True
    ).stdout


def commit_all(game, message="Start"):
    for command in (["init", "-q"], ["add", "-A"], ["commit", "-qm", message]):
        git(game, *command)
    return game


def committed(game, *order, integrator=None, rules=LINKED, **plugins):
    """Linked in the order given, with the checksum of what it builds to now."""
    code = "".join(f"\n    build/{name}.o(.text)" for name in order or ["src/a"]) + "\n    *(.rodata*)"
    symbols = "".join(f"{name} = {0x3000000 + 16 * n};" for n, name in enumerate(["score", "lives", "crate"]))
    calls = "".join(f"PROVIDE({name} = . + {4 * n + 1});" for n, name in enumerate(["ask", "play", "helper"]))
    game.write("link.ld", f"{symbols} SECTIONS {{ .text 0x8000000 : {{ {code} . = ALIGN(16); {calls} }} }}")
    game.makefile(rules)
    game.write(".gitignore", "/build/\n/game.bin\n/suiko-runs/\n")
    game.build("make game.bin").write("game.sha1", subprocess.check_output(["sha1sum", "game.bin"], cwd=game.root))
    game.write(
        "suiko.yaml",
        yaml.safe_dump(
            {"global": {"build": "make", "budget": 3}, "plugins": {"integrator": integrator or {}} | plugins}
        ),
    )
    return commit_all(game)


def with_matches(game, by_llm=False, run="2020-01-01-000000", distance=0, **sources):
    """With a distance, they are near misses."""
    shared = {"task": "", "status": "unmatched" if distance else "matched", "engine": "lift", "distance": distance}
    results = [{"function": name, "source": source, "by_llm": by_llm, **shared} for name, source in sources.items()]
    record = {"version": 1, "stages": [], "budget": 1, "seed": 0, "results": results}
    game.write(f"suiko-runs/{run}/run.json", json.dumps(record))
    return game


def shown(game, path, branch=BRANCH):
    return git(game, "show", f"{branch}:{path}")


def subjects(game, branch=BRANCH):
    return git(game, "log", "--format=%s", "--reverse", f"HEAD..{branch}").decode().splitlines()


def builds_to_its_checksum(root, tmp_path, branch=BRANCH):
    subprocess.run(["git", "clone", "-q", "-b", branch, root, tmp_path / "clone"], check=True)
    (tmp_path / "clone/tools").symlink_to(root / "tools")
    return subprocess.run(["make", "check"], cwd=tmp_path / "clone", capture_output=True).returncode == 0
