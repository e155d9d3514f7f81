"""Decides between the macros that fit some C, and plain C, by how often the project writes each."""

from collections.abc import Callable, Collection, Sequence

from suiko.c import tree
from suiko.macros.catalogue import Fit, Macro
from suiko.macros.places import Keys, Places, by_breadth
from suiko.macros.sighting import IS_GIVEN, NAMES, OPERATIONS, OUTLINES
from suiko.macros.usage import ANYWHERE, Usage, refined

# With nothing counted yet, the chance that C of a macro's shape was that macro: if the shape is telling, and if not.
_TELLING, _UNTELLING = 0.6, 0.1
# The chance from which a macro is written.
_LIKELY = 0.5
# How many witnesses it takes to halve the doubt: for a common shape anywhere, and at a place.
_DOUBT_ANYWHERE, _DOUBT_AT_A_PLACE = 4, 0.5
# The function's neighbours have been counted once already, so it takes this many times more of them.
_NEARBY = 3
# Of the functions that have the rarest of a macro's operators, so many are taken to have all of it.
_SHARE_WRITTEN_OUT = 0.4
_MAX_RIVALS = 3
_TIMES_GIVEN_ONE_TYPE = 5


def votes(usage: Usage, keys: Keys, forms: Collection[str]) -> int:
    return sum(counts[form] for counts in map(usage.at, keys) if counts for form in forms)


def suits_its_argument(fit: Fit, usage: Usage, places: Places) -> bool:
    """Many structs have an `x`, but a macro for it that is always given one of them is not for the others."""
    if not fit.macro.names_something:
        return True
    use = fit.uses[0]
    given = usage.at(fit.macro.name + IS_GIVEN)
    own = places.types_of(use.arguments[:1]) if isinstance(use, tree.Call) else []
    return len(given) != 1 or given.total() < _TIMES_GIVEN_ONE_TYPE or all(name in given for name in own)


def times_outlined(outline: str, usage: Usage) -> int:
    return usage.at(OUTLINES)[outline] if outline else 0


def _written_out(usage: Usage, macro: Macro, plain: Collection[str]) -> float:
    """About how many functions have the expansion of one that names nothing."""
    if macro.names_something:
        return 0
    if macro.operators == 1:
        return votes(usage, (OPERATIONS,), plain)
    return _SHARE_WRITTEN_OUT * min((usage.at(OPERATIONS)[form] for form in macro.operator_forms), default=0)


def likeliest(
    usage: Usage,
    rivals: Sequence[Fit],
    keys: Keys,
    plain: Collection[str],
    written_out: Callable[[Usage], int],
    kin: Callable[[Macro], list[str]],
) -> list[Fit]:
    """The rivals to try, the likeliest first; none if plain C is likelier.

    `plain` has the other forms in which the same may be written, and `written_out` says how many functions have the
    C as it stands. `kin` gives the forms that vouch for a macro.
    """
    forms = {rival.macro: kin(rival.macro) for rival in rivals}
    every = {*plain, *(form for own in forms.values() for form in own)}

    def chance_of(fit: Fit) -> float:
        macro = fit.macro
        chance = _TELLING if fit.is_telling else _UNTELLING
        for circle in usage.circles:
            nearness = 1 if circle is usage else _NEARBY
            if fit.is_telling:
                total: float = votes(circle, (ANYWHERE,), every) + written_out(circle) * macro.names_something
                total += _written_out(circle, macro, plain)
                chance = refined(chance, votes(circle, (ANYWHERE,), forms[macro]), total, nearness)
            elif macro.member:
                own = votes(circle, (ANYWHERE,), forms[macro])
                chance = refined(chance, own, own + circle.at(NAMES)[f".{macro.member}"], nearness)
            elif plain and circle is usage and not fit.is_folded:
                own, total = votes(circle, (OPERATIONS,), forms[macro]), votes(circle, (OPERATIONS,), every)
                chance = refined(chance, own, total, _DOUBT_ANYWHERE)
            for group in by_breadth(keys):
                doubt = nearness * (2 if fit.is_telling else _DOUBT_AT_A_PLACE)
                chance = refined(chance, votes(circle, group, forms[macro]), votes(circle, group, every), doubt)
        return chance

    chances = {rival.macro: chance_of(rival) for rival in rivals}
    ranked = sorted(rivals, key=lambda rival: -chances[rival.macro])
    if ranked[0].is_telling:
        # They may differ in what only the compiler can tell, such as a cast or the order of two arms.
        best = ranked[0].macro
        others = {macro.name: chance for macro, chance in chances.items() if macro.shape != best.shape}
        return ranked[:_MAX_RIVALS] if sum({**others, best.name: chances[best]}.values()) >= _LIKELY else []
    return ranked[:1] if chances[ranked[0].macro] >= _LIKELY else []
