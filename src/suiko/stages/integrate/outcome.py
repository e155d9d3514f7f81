"""What `apply` did, and how a pull request would put it."""

from dataclasses import dataclass, field


@dataclass
class Outcome:
    branch: str = ""
    # How many matches there were to apply, not counting those that are in C on the branch already.
    asked: int = 0
    applied: list[str] = field(default_factory=list)
    # By function: why not, and where its C was written.
    left: dict[str, str] = field(default_factory=dict)
    # The matches that there was no time for.
    put_off: list[str] = field(default_factory=list)
    # The matches and drafts that a model had a hand in.
    by_llm: list[str] = field(default_factory=list)
    commits: int = 0
    drafts: int = 0
    # Of those applied; of all in C before; and of all that are in C or meant to be.
    instructions: int = 0
    instructions_in_c: int = 0
    all_instructions: int = 0
    patch: str = ""

    @property
    def is_complete(self) -> bool:
        return not self.left and not self.put_off

    def summary(self, with_reasons: bool = True) -> str:
        before = self.instructions_in_c / max(1, self.all_instructions)
        after = (self.instructions_in_c + self.instructions) / max(1, self.all_instructions)
        lines = [
            f"Matches {_counted(len(self.applied), 'function')} ({_counted(self.instructions, 'instruction')}), "
            f"in {_counted(self.commits, 'commit')}.",
            f"The project's share of instructions in C goes from {before:.1%} to {after:.1%}.",
            f"An LLM had a hand in {', '.join(self.by_llm)}." if self.by_llm else "No LLM had a hand in any.",
        ]
        if self.drafts:
            lines.append(f"Beside the stubs {'is' if self.drafts == 1 else 'are'} {_counted(self.drafts, 'draft')}.")
        if with_reasons and self.left:
            lines += ["", "Matched, but left as assembly:", ""]
            lines += [f"- `{name}`: {reason.splitlines()[0]}" for name, reason in self.left.items()]
        return "\n".join(lines) + "\n" * with_reasons


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
