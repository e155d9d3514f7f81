"""`suiko.yaml` and `mizuchi.yaml`, which share one schema."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PositiveFloat, PositiveInt, ValidationError
from pydantic import model_validator as validates_model
from pydantic.alias_generators import to_camel

from suiko.errors import ConfigError

CONFIG_NAMES = ("suiko.yaml", "suiko.yml", "mizuchi.yaml", "mizuchi.yml")
STAGE_ENTRY_POINTS = "suiko.stages"
MAX_YAML_BYTES = 8 << 20
Platform = Literal[
    "gba", "nds", "n3ds", "n64", "gc", "wii", "ps1", "ps2", "psp", "win32", "switch", "android_x86", "irix",
    "saturn", "dreamcast",
]  # fmt: skip
_lowercase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)


class Section(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, extra="allow", coerce_numbers_to_str=True, defer_build=True)

    @validates_model(mode="before")
    @classmethod
    def _tidy_keys(cls, data: Any) -> Any:
        """Keys may be typed in any case, and one with nothing after it means the default."""
        if not isinstance(data, dict):
            return data
        known = {key.lower(): key for key in cls.known_keys()}
        return {known.get(str(key).lower(), str(key)): value for key, value in data.items() if value is not None}

    @classmethod
    def known_keys(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]

    def unknown_keys(self, path: str = "") -> Iterator[tuple[str, str]]:
        """Each with a warning that names the nearest known key."""
        for key in self.model_extra or ():
            close = get_close_matches(key, self.known_keys(), 1, 0.4)
            yield path + key, f"Unknown key {path}{key} is ignored." + (f" Did you mean {close[0]}?" if close else "")
        for name, key in zip(type(self).model_fields, self.known_keys(), strict=True):
            if isinstance(value := getattr(self, name), Section):
                yield from value.unknown_keys(f"{path}{key}.")
            elif isinstance(value, dict):
                for entry, section in value.items():
                    if isinstance(section, Section):
                        yield from section.unknown_keys(f"{path}{key}.{entry}.")


class GlobalSection(Section):
    build: str = ""
    compiler_script: str = ""
    get_context_script: str = ""
    prompts_dir: str = "./prompts"
    output_dir: str = "."
    max_retries: int = Field(25, ge=0)
    target: Annotated[Platform, _lowercase] = "gba"
    map_file_path: str = ""
    non_matching_asm_folders: list[str] = []
    matching_asm_folders: list[str] = []
    exclude_from_scan: list[str] = ["tools"]
    claimed: list[str] = []
    project_path: str = ""
    verification_mode: Annotated[Literal["objdiff", "behavioral-match"], _lowercase] = "objdiff"
    budget: PositiveFloat = 20
    compile_timeout_ms: PositiveInt = 60_000
    context_timeout_ms: PositiveInt = 120_000
    allow_register_pins: bool = False
    allow_barriers: bool = False
    scratch_site: str = ""
    scratch_compiler: str = ""


class StageSection(Section):
    enable: bool = True


class M2cSection(StageSection):
    path: str = ""


class PermuterSection(M2cSection):
    enable: bool = False
    max_iterations: PositiveInt = 1000
    timeout_ms: PositiveInt = 120_000
    flags: list[str] = []
    compiler_type: Literal["base", "ido", "mwcc", "gcc"] | None = None


class EmbeddingsSection(Section):
    enable: bool = False
    model: str = "jinaai/jina-embeddings-v2-base-code"


class ObjdiffSection(Section):
    diff_settings: dict[str, Any] = {}


Effort = Annotated[Literal["low", "medium", "high", "xhigh", "max"], _lowercase]


class SoftTimeout(Section):
    soft_timeout_ms: PositiveInt | None = None
    prompt: str = ""
    model: str = ""
    effort: Effort | None = None


Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Price(Section):
    """US dollars for a million tokens."""

    input: Dollars
    output: Dollars
    cache_read: Dollars | None = None
    cache_write: Dollars | None = None


class AgentSection(StageSection):
    model: str = Field("claude-sonnet-4-6", min_length=1)
    models: list[str] = []
    # Always stated: left to themselves, one back end would not think at all, and the other might have no step left.
    effort: Effort = "medium"
    refine: bool = False
    max_cost: PositiveFloat = 3
    example_bytes: int = Field(6000, ge=0)
    prices: dict[str, Price] = {}
    system_prompt: str = ""
    kickoff_message: str = ""
    timeout_ms: PositiveInt = 600_000
    ttft_timeout_ms: PositiveInt = 180_000
    soft_timeout: SoftTimeout = Field(default_factory=SoftTimeout)
    tool_call_limit: int = Field(7, ge=0)
    stall_threshold: PositiveInt = 3
    cache_path: str = ""
    debug: bool = False

    @property
    def all_models(self) -> list[str]:
        return list(dict.fromkeys(filter(None, [self.model, *self.models, self.soft_timeout.model])))


class PullRequest(Section):
    title: str = "Match {{functionName}}"
    body: str = ""


class BuildFix(Section):
    enable: bool = False
    timeout_ms: PositiveInt = 300_000
    model: str = ""


class IntegratorSection(Section):
    enable: bool = False
    verify_build_script: str = ""
    other_builds: list[str] = []
    build_timeout_ms: PositiveInt = 3_600_000
    auto_action: Annotated[Literal["commit", "push", "pr"], _lowercase] = "commit"
    commit_message_template: str = "Match {{functionName}}"
    branch_template: str = "suiko/matches"
    pr: PullRequest = Field(default_factory=PullRequest)
    ai_build_fix: BuildFix = Field(default_factory=BuildFix)
    hook: str = ""
    integrator_module: str = ""


class BehavioralSection(Section):
    scenario_count: PositiveInt = 1000
    max_instructions: PositiveInt = 10_000
    seed: int = 0


class Plugins(Section):
    reuse: StageSection = Field(default_factory=StageSection)
    lift: StageSection = Field(default_factory=StageSection)
    tidy: StageSection = Field(default_factory=StageSection)
    search: StageSection = Field(default_factory=StageSection)
    m2c: M2cSection = Field(default_factory=M2cSection, alias="m2c")
    permuter: PermuterSection = Field(default_factory=PermuterSection, alias="decomp-permuter")
    embeddings: EmbeddingsSection = Field(default_factory=EmbeddingsSection)
    objdiff: ObjdiffSection = Field(default_factory=ObjdiffSection)
    agent: AgentSection | None = None
    claude_runner: AgentSection | None = Field(None, alias="claude-runner")
    integrator: IntegratorSection = Field(default_factory=IntegratorSection)
    behavioral: BehavioralSection = Field(default_factory=BehavioralSection, alias="behavioral-match")

    @property
    def model_section(self) -> AgentSection | None:
        return self.agent or self.claude_runner


class ConfigFile(Section):
    settings: GlobalSection = Field(alias="global")
    plugins: Plugins = Field(default_factory=lambda: Plugins.model_validate({}))


@dataclass(frozen=True)
class Config:
    path: Path
    root: Path
    settings: GlobalSection
    plugins: Plugins
    warnings: tuple[str, ...] = ()
    # For a stage that works on when a run's jobs have ended: what it spends counts towards that run's limit.
    run_folder: Path | None = None

    def beside(self, path: str) -> Path:
        return resolve_path(self.path.parent, path)

    @property
    def is_behavioural(self) -> bool:
        return self.settings.verification_mode == "behavioral-match"

    def with_model(self, model: str | None, retries: int | None, no_llm: bool = False) -> "Config":
        """As the flags change it."""
        settings = self.settings if retries is None else self.settings.model_copy(update={"max_retries": retries})
        section = self.plugins.model_section or AgentSection.model_validate({})
        named = {"agent": section.model_copy(update={"model": model.strip(), "enable": True})} if model else {}
        without = {"agent": section.model_copy(update={"enable": False})}
        return replace(self, settings=settings, plugins=self.plugins.model_copy(update=without if no_llm else named))

    def section(self, stage: str) -> dict[str, Any]:
        """The settings of a stage from another package."""
        found = (self.plugins.model_extra or {}).get(stage)
        return found if isinstance(found, dict) else {}


AnySection = TypeVar("AnySection", bound=Section)


def resolve_path(base: Path, path: str) -> Path:
    return base / Path(path.strip().replace("\\", "/")).expanduser()


def read_yaml(path: Path, schema: type[AnySection]) -> AnySection:
    try:
        if path.stat().st_size > MAX_YAML_BYTES:
            raise ConfigError(
                f"{path} is over the limit of {MAX_YAML_BYTES >> 20} MiB. Check that it is the right file."
            )
        # Not libyaml's faster loader: it refuses a block of assembly that starts with a tab.
        data = yaml.safe_load(path.read_text("utf-8-sig", "replace"))
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except yaml.MarkedYAMLError as error:
        raise ConfigError(f"{path} is not valid YAML{_at_fault(error)}") from None
    except RecursionError:
        raise ConfigError(f"{path} is nested too deeply to be read. Check that it is the right file.") from None
    except (yaml.YAMLError, ValueError):
        raise ConfigError(f"{path} is not UTF-8 text that YAML allows. Save it as UTF-8.") from None
    if not isinstance(data, dict):
        raise ConfigError(f"{path} must hold keys and values, starting with `{schema.known_keys()[0]}:`.")
    try:
        return schema.model_validate(data)
    except ValidationError as error:
        raise ConfigError(f"{path}: " + " ".join(_explain(problem) for problem in error.errors())) from None


class _Dumper(yaml.SafeDumper):
    pass


_Dumper.add_representer(
    str, lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else None)
)


def as_yaml(data: dict[str, Any]) -> str:
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1000)


def _at_fault(error: yaml.MarkedYAMLError) -> str:
    mark, cure = error.problem_mark, "Indent with plain spaces, and start a script with `|`."
    if mark is None or not mark.buffer:
        return f": {error.problem}. {cure}"
    # Spelled as ASCII, so that tabs and no-break spaces show.
    lines = mark.buffer.rstrip("\0").splitlines()[max(0, mark.line - 1) : mark.line + 1]
    return f" at line {mark.line + 1}: {error.problem}. {cure}" + "".join(f"\n    {line[:100]!a}" for line in lines)


def _explain(problem: Any) -> str:
    key = ".".join(map(str, problem["loc"]))
    if problem["type"] != "missing":
        return f"{key} is {problem['input']!r:.60}, but {problem['msg'][0].lower()}{problem['msg'][1:]}."
    close = get_close_matches(problem["loc"][-1], list(problem["input"]), 1, 0.8)
    return f"{key} is missing. " + (f"Is {close[0]} meant to be it?" if close else "Add it.")


def find_config(start: Path) -> Path:
    for folder in (start, *start.parents):
        for name in CONFIG_NAMES:
            if (folder / name).is_file():
                return folder / name
    raise ConfigError(
        f"There is no suiko.yaml or mizuchi.yaml in {start} or above it. Run `suiko init`, or name one with -c."
    )


def load_config(path: Path | None = None) -> Config:
    path = (path or find_config(Path.cwd())).absolute()
    file = read_yaml(path, ConfigFile)
    root = resolve_path(path.parent, file.settings.project_path).resolve()
    if not root.is_dir():
        raise ConfigError(f"{path}: global.projectPath is {root}, which is not a folder. Correct it, or remove it.")
    if not (file.settings.build.strip() or file.settings.compiler_script.strip()):
        hints = "".join(f" {warning}" for _, warning in file.settings.unknown_keys("global."))
        raise ConfigError(f"{path}: global.compilerScript is missing. Add it, or `build: make`.{hints}")
    return Config(path, root, file.settings, file.plugins, tuple(_warnings(file)))


def _warnings(file: ConfigFile) -> Iterator[str]:
    for key, warning in file.unknown_keys():
        from importlib.metadata import entry_points

        if key.removeprefix("plugins.") not in entry_points(group=STAGE_ENTRY_POINTS).names:
            yield warning
    # Settings with a dot only pick a dialect to decode, which the object itself tells.
    settings = file.plugins.objdiff.diff_settings
    if loose := [key for key in settings if "." not in key and key != "spaceBetweenArgs"]:
        yield f"objdiff's {', '.join(loose)} is ignored: no setting loosens the verdict."
    if file.plugins.integrator.integrator_module:
        yield "integratorModule is not run: suiko has the usual layouts built in, and a Python `hook` for others."
