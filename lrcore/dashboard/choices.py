"""What the user chose, kept apart from what lrcore guesses.

A choice stays until the user takes it back. While it can't apply, as with a cross of what is now
the target, it lies dormant. Guesses are never stored: `settling` makes them afresh each time.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict

from lrcore.settings import Settings

Columns = tuple[str, ...]

_BY_COLUMN = ("where", "missing_codes", "kinds", "reference")
SHAPES = ("smooth", "binned", "monotone")
# Options that belong to one value of another, and come back with it.
SCOPES = {
    "target": ("positive", "cut", "trials", "prevalence"),
    "solver": ("iterations", "tolerance"),
}


class Value(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def changed(self, **changes: Any) -> Self:
        return self.model_validate(dict(self) | changes)


class Choices(Value):
    # All the options that have no field below. No column is named "", so that target is a guess.
    options: Settings = Settings(target="")
    scoped: dict[str, dict[str, str | int | float]] = {}  # by `scope_key`
    use: dict[str, bool] = {}  # the columns that were ticked or unticked
    only_in_crosses: frozenset[str] = frozenset()
    crosses_only: bool = False
    one_hot: Columns = ()  # the latest target of several columns
    found: frozenset[tuple[str, Columns]] = frozenset()  # by searches: each target and term

    def using(self, use: Mapping[str, bool]) -> Self:
        """Tick or untick columns. A column's crosses and shape go and come back with it."""
        idle = use.keys() - self.options.crossed
        return self.changed(use={**self.use, **use}, only_in_crosses=self.only_in_crosses - idle)

    def with_options(self, now: Settings, changes: Mapping[str, Any]) -> Self:
        """Record options of `fit`, given the settings `now` in force.

        An option by column adds to the earlier ones, and None in it takes one back.
        """
        changes = dict(changes)
        scoped = dict(self.scoped)
        after = now.changed(**{name: changes[name] for name in SCOPES if name in changes})
        for scope, names in SCOPES.items():
            if given := {name: changes.pop(name) for name in names if name in changes}:
                key = scope_key(after, scope)
                valid = after.changed(**given)
                scoped[key] = _overlaid(
                    scoped.get(key, {}), {name: getattr(valid, name) for name in given}
                )
        for name in changes.keys() & _BY_COLUMN:
            changes[name] = _overlaid(getattr(self.options, name), changes[name])
        if "merge" in changes:
            earlier = self.options.merge
            merges = {
                name: _overlaid(earlier.get(name, {}), merge) or None
                for name, merge in changes["merge"].items()
            }
            changes["merge"] = _overlaid(earlier, merges)
        one_hot = after.targets if len(after.targets) > 1 else self.one_hot
        return self.changed(options=self.options.changed(**changes), scoped=scoped, one_hot=one_hot)

    def with_crosses(self, now: Settings, crosses: Sequence[Columns]) -> Self:
        """These take the place of the crosses in force. Dormant ones stay."""
        added = [cross for cross in crosses if cross not in now.crosses]
        removed = [cross for cross in now.crosses if cross not in crosses]
        # A column that was left out comes back for its new cross alone.
        back = {name for cross in added for name in cross if not self.use.get(name, True)}
        replaced = set(map(frozenset, [*added, *removed]))
        kept = [
            cross
            for cross in self.options.crosses
            if frozenset(cross) not in replaced and back.isdisjoint(cross)
        ]
        terms = self.options.terms_without(back) | {"crosses": [*kept, *added]}
        return self.changed(
            options=self.options.changed(**terms),
            use=self.use | dict.fromkeys(back, True),
            only_in_crosses=self.only_in_crosses | back,
        )

    def with_shapes(self, now: Settings, shapes: Mapping[str, Any]) -> Self:
        """These take the place of the curves, ranges and directions in force. Dormant ones stay.

        A column that becomes smooth is no longer binned, and the other way round.
        """
        new, old = now.changed(**shapes), self.options
        dormant = set(old.shaped) - {*now.shaped, *new.shaped}
        newly_smooth, newly_binned = {*new.smooth} - {*now.smooth}, new.binned.keys() - now.binned
        smooth = [name for name in old.smooth if name in dormant]
        smooth += [name for name in new.smooth if name not in newly_binned]
        binned = {name: edges for name, edges in old.binned.items() if name in dormant}
        binned |= {name: edges for name, edges in new.binned.items() if name not in newly_smooth}
        monotone = {name: way for name, way in old.monotone.items() if name not in now.monotone}
        options = old.changed(smooth=smooth, binned=binned, monotone=monotone | new.monotone)
        return self.changed(options=options)

    def with_found(self, settings: Settings) -> Self:
        target = scope_key(settings, "target")
        found = {(target, tuple(sorted(term))) for term in settings.found}
        return self.changed(found=self.found | found)

    def searched(self, settings: Settings) -> list[Columns] | Literal[False]:
        """All that searches found for this target, once any of it is in use."""
        found = {term for target, term in self.found if target == scope_key(settings, "target")}
        in_use = [*settings.crosses, *((name,) for name in settings.shaped)]
        return sorted(found) if any(tuple(sorted(term)) in found for term in in_use) else False

    def with_main_effects(
        self, now: Sequence[str], features: Sequence[str], crossed: set[str]
    ) -> Self:
        """Only the differences from those `now` in force are choices."""
        if crossed and not features:
            return self.changed(crosses_only=True)
        added = set(features) - set(now)
        dropped = set(now) - set(features)
        return self.changed(
            use=self.use | dict.fromkeys(added, True) | dict.fromkeys(dropped - crossed, False),
            only_in_crosses=(self.only_in_crosses - added) | (dropped & crossed),
            crosses_only=False,
        )


def scope_key(settings: Settings, scope: str) -> str:
    return f"{scope} {getattr(settings, scope)!r}"


def _overlaid(earlier: Mapping[str, Any], later: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in {**earlier, **later}.items() if value is not None}
