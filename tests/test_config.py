"""Configuration, tasks and scripts, as people write them."""

import subprocess

import pytest

from suiko import process
from suiko.config import load_config
from suiko.errors import ConfigError
from suiko.runs.tasks import load_tasks

MIZUCHI = """\
# コンパイラ
global:
  getContextScript: cat ctx.c
  maxRetries: 12
  outputDir: '.'
  compilerScript: |
    cc "{{cFilePath}}" -o asm.s
    as asm.s -o "{{objFilePath}}"
  promptsDir: './prompts'
  mapFilePath: game.map
  nonMatchingAsmFolders: [asm]
  target: n64
plugins:
  objdiff:
  claude-runner:
    timeoutMs: 600000
    softTimeout: {softTimeoutMs: 420000, prompt: Hurry.}
  m2c: {enable: true}
  decomp-permuter: {enable: true, maxIterations: 50, flags: ['--show-errors', '-j 8']}
  integrator: {enable: false, autoAction: pr}
"""
FORMS = {
    "plain": MIZUCHI.encode(),
    "crlf": MIZUCHI.replace("\n", "\r\n").encode(),
    "bom": MIZUCHI.encode("utf-8-sig"),
    "shift-jis": MIZUCHI.encode("shift_jis"),
    "letter case": MIZUCHI.replace("n64", "N64").replace("compilerScript", "CompilerScript").encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_mizuchi_file_is_read_unchanged(project, form, monkeypatch):
    project.write("mizuchi.yaml", FORMS[form])
    monkeypatch.chdir(project.write("src/deep/file.c", "").parent)
    config = load_config()
    assert (config.root, config.warnings, config.settings.target) == (project.root, (), "n64")
    assert config.settings.compiler_script == 'cc "{{cFilePath}}" -o asm.s\nas asm.s -o "{{objFilePath}}"\n'
    assert config.plugins.permuter.max_iterations == 50


def test_an_unknown_key_is_met_with_the_nearest_known_one(project):
    config = load_config(project.write("suiko.yaml", MIZUCHI.replace("maxIterations", "maxIteration")))
    assert config.warnings == (
        "Unknown key plugins.decomp-permuter.maxIteration is ignored. Did you mean maxIterations?",
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("global:\n\tcompilerScript: cc", "not valid YAML at line 2"),
        ("", "starting with `global:`"),
        (
            "global:\n  compileScript: cc",
            "global.compilerScript is missing.*compileScript is ignored. Did you mean compilerScript",
        ),
        ("global: {compilerScript: cc, target: n65}", "global.target is 'n65', but"),
        ("global: {compilerScript: cc, projectPath: /no/such/folder}", "projectPath"),
        (MIZUCHI.encode("utf-16"), "Save it as UTF-8"),
        ("[" * 5000, "nested"),
    ],
)
def test_a_bad_file_gets_a_message_with_the_cause(project, content, message):
    with pytest.raises(ConfigError, match=message):
        load_config(project.write("suiko.yaml", content))


def test_a_task_may_start_its_assembly_with_a_tab(project):
    project.write(
        "prompts/easy-f/settings.yaml", "functionName: f\r\ntargetObjectPath: build\\f.o\r\nasm: |\r\n  \tbx lr\r\n"
    )
    (task,) = load_tasks(load_config(project.write("suiko.yaml", MIZUCHI)))
    assert (task.function, task.target_object, task.asm) == ("f", project.root / "build/f.o", "\tbx lr\n")


@pytest.mark.parametrize(
    "script",
    [
        "printf %s {{v}}",
        'printf %s "{{v}}"',
        "printf %s '{{v}}'",
        'printf %s "$(printf %s "{{v}}")"',
        "# it's here\nprintf %s {{v}}",
    ],
)
@pytest.mark.parametrize("value", ["plain/path.o", "a b", "$(touch ran) `touch ran`; touch ran", 'it\'s "quoted" \\'])
def test_a_value_reaches_a_script_whole_and_is_never_run(tmp_path, script, value):
    filled, variables = process.fill_script(script, {"v": value})
    assert subprocess.check_output(["/bin/bash", "-ec", filled], env=variables, cwd=tmp_path, text=True) == value
    assert not list(tmp_path.iterdir())


def test_a_price_has_cache_rates_and_a_misspelt_one_is_named(project):
    prices = "  agent: {prices: {mine: {input: 2, output: 9, CacheRead: 0.5, cacheWrites: 3}}}\n"
    config = load_config(project.write("suiko.yaml", MIZUCHI + prices))
    assert config.plugins.agent.prices["mine"].cache_read == 0.5
    assert config.warnings == (
        "Unknown key plugins.agent.prices.mine.cacheWrites is ignored. Did you mean cacheWrite?",
    )
    with pytest.raises(ConfigError, match="finite"):
        load_config(project.write("suiko.yaml", MIZUCHI + prices.replace("9", ".inf")))
