"""A model answers, the judge rules, and the model hears how it did."""

from suiko.config import AgentSection, Config
from suiko.errors import ConfigError
from suiko.llm.backends import missing_library
from suiko.llm.prices import ASSUMED
from suiko.llm.seam import Usage
from suiko.runs.job import Job, Options
from suiko.stages.base import Phase, Stage


class AgentStage(Stage):
    phase = Phase.AI

    def __init__(self, name: str, config: Config) -> None:
        super().__init__(name, config)
        self.section = config.plugins.model_section

    def is_enabled(self) -> bool:
        return bool(self.section and self.section.enable)

    @property
    def uses_llm(self) -> bool:
        return True

    @property
    def settings(self) -> AgentSection:
        if self.section is None:
            raise ConfigError("The agent stage has no model. Name one with --model, or add a plugins.agent section.")
        return self.section

    def missing(self) -> str | None:
        return next(filter(None, map(missing_library, self.settings.all_models)), None)

    def notices(self, tasks: int, options: Options) -> list[str]:
        from suiko.stages.agent.consulting import prices_of

        section, prices = self.settings, prices_of(self.settings)
        most = min(tasks * section.max_cost, float("inf") if options.max_cost is None else options.max_cost)
        return [
            f"The model is {section.model}. This run can spend at most ${most:.2f}, "
            f"and ${min(most, section.max_cost):.2f} on one function.",
            *(
                f"The price of {model} is not known, so its cost is not reported. The limits assume ${ASSUMED.input:g} "
                f"and ${ASSUMED.output:g} a million tokens; state the price in plugins.agent.prices."
                for model in section.all_models
                if prices.cost(model, Usage(1, 1)) is None
            ),
        ]

    def run(self, job: Job) -> None:
        from suiko.stages.agent.loop import Loop

        Loop(job, self.settings).run()
