"""From a user's choices to the settings of a fit: guesses fill the gaps, and clashes give way."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

from lrcore.analysis.likely_target import likely_target, one_hot_group
from lrcore.dashboard.choices import SCOPES, SHAPES, Choices, scope_key
from lrcore.errors import InputError
from lrcore.features.cases import Cases
from lrcore.features.factors import Category
from lrcore.features.preparation import with_missing_codes
from lrcore.features.selection import features_of, select
from lrcore.features.vocabulary import Vocabulary
from lrcore.fitting.training import solver_for
from lrcore.lazy import cached_property
from lrcore.settings import SHRINKING, STUDY_ROLES, Kind, Settings
from lrcore.tables.column import Column
from lrcore.tables.table import Table


class Settled:
    """Choices, as they apply to one table."""

    def __init__(self, choices: Choices, as_read: Table) -> None:
        self.choices = choices
        self.as_read = as_read
        self._codes = {
            name: codes
            for name, codes in self._present(choices.options.missing_codes).items()
            if set(codes) != set(as_read[name].blanks)
        }
        self.table = with_missing_codes(as_read, self._codes)

    @classmethod
    def of(cls, settings: Settings, as_read: Table) -> Self:
        """Choices that give these settings, as from a link, a saved model or an earlier run."""
        return cls(Choices(), as_read).revised(target=settings.target).revised(**settings.options)

    def revised(self, **changes: Any) -> Self:
        """With these options of `fit` as choices, whether a control or a remedy gave them."""
        now = self.settings
        choices = self.choices
        features = changes.pop("features", None)
        searched = changes.pop("searched", False)
        if "crosses" in changes:
            choices = choices.with_crosses(now, now.changed(crosses=changes.pop("crosses")).crosses)
        if shapes := {name: changes.pop(name) for name in SHAPES if name in changes}:
            choices = choices.with_shapes(now, shapes)
        new = type(self)(choices.with_options(now, changes), self.as_read)
        choices = new.choices
        if features is not None:
            choices = choices.with_main_effects(new.main_effects, features, new._draft.crossed)
        if searched is True:  # which then means the terms that come with it, if any do
            searched = set(new._draft.searchable) - set(now.searchable) or True
        if searched:
            choices = choices.with_found(new._draft.changed(searched=searched))
        return new if choices == new.choices else type(self)(choices, self.as_read)

    def kind(self, name: str) -> Kind:
        return self.choices.options.kinds.get(name, self.table[name].guess.feature_kind)

    @cached_property
    def main_effects(self) -> tuple[str, ...]:
        """Those that there are unless "crosses only" is on."""
        draft = self._draft
        revealing = set(self.companions) - draft.crossed
        guessed = set(features_of(self.table, draft)) - revealing
        taken = {*draft.targets, *draft.study_columns, *self.choices.only_in_crosses}
        free = [name for name in self.table.columns if name not in taken]
        return tuple(name for name in free if self.choices.use.get(name, name in guessed))

    @cached_property
    def companions(self) -> tuple[str, ...]:
        """A one-hot target that holds the target. The rest of it would give the answer away."""
        first = self._draft.targets[0]
        chosen = self.choices.one_hot if first in self.choices.one_hot else ()
        names = dict.fromkeys([*chosen, *one_hot_group(self.table, first)])
        return tuple(self._present(names))

    @cached_property
    def with_levels(self) -> list[str]:
        """The target and the columns whose levels can be merged."""
        draft = self._draft
        used = {*self._features, *draft.crossed, *draft.where} - set(draft.targets)
        names = [name for name in self.table.columns if name in used and not self._is_number(name)]
        return [draft.target_name, *names] if draft.cut is None and not draft.trials else names

    @cached_property
    def settings(self) -> Settings:
        draft = self._draft
        features = self._features
        used = {*features, *draft.crossed}
        settings = draft.changed(
            smooth=[name for name in draft.smooth if name in used],
            binned={name: edges for name, edges in draft.binned.items() if name in used},
            monotone={name: way for name, way in draft.monotone.items() if name in used},
            kinds={
                name: kind
                for name, kind in draft.kinds.items()
                if name in used or name in draft.targets
            },
            merge={name: merge for name, merge in draft.merge.items() if name in self.with_levels},
        )
        settings = settings.changed(searched=self.choices.searched(settings))
        if features != features_of(self.table, settings):
            settings = settings.changed(features=features)
        return _with_labels_that_occur(self.table, settings)

    @cached_property
    def in_full(self) -> Settings:
        """With the guessed features named, so that another table or release gives the same."""
        return self.settings.changed(features=self._features)

    @cached_property
    def _draft(self) -> Settings:
        """The settings before it is known which columns are main effects."""
        table = self.table
        options = self.choices.options
        if not set(options.targets) <= set(table.columns):
            options = options.changed(target=likely_target(self.as_read))
        usual = solver_for(options, classes=3)  # with its own limits
        for scope in SCOPES:
            options = options.changed(**self.choices.scoped.get(scope_key(options, scope), {}))
        others = set(table.columns) - set(options.targets)
        study = dict.fromkeys(STUDY_ROLES)
        for option in STUDY_ROLES:  # a column has one role, and a one-hot target no trials
            name = getattr(options, option)
            if name in others and (option != "trials" or len(options.targets) == 1):
                study[option] = name
                others.remove(name)
        options = options.changed(**study)
        free = {name for name in others if self.choices.use.get(name, True)}
        numbers = set(filter(self._is_number, free))
        can_cut = len(options.targets) == 1 and table[options.target_name].guess.kind == "number"
        kinds = self._present(options.kinds)
        is_shrunk = options.penalty in SHRINKING
        has_profiles = not is_shrunk and options.has_likelihood
        max_weights = options.max_weights if options.penalty == "lasso" else None
        return options.changed(
            where=self._present(options.where),
            missing_codes=self._codes,
            cut=options.cut if can_cut and not options.trials else None,
            kinds={name: kind for name, kind in kinds.items() if kind != _unasked(table[name])},
            crosses=[cross for cross in options.crosses if free.issuperset(cross)],
            smooth=[name for name in options.smooth if name in numbers],
            binned={name: edges for name, edges in options.binned.items() if name in numbers},
            strength=options.strength if is_shrunk and max_weights is None else None,
            l1_ratio=options.l1_ratio if options.penalty == "lasso" else None,
            max_weights=max_weights,
            monotone={name: way for name, way in options.monotone.items() if name in numbers},
            alpha=options.alpha if options.solver == "gd" else None,
            intervals=options.intervals if has_profiles else None,
            iterations=None if options.iterations == usual.iterations else options.iterations,
            tolerance=None if options.tolerance == usual.tolerance else options.tolerance,
        )

    @property
    def _features(self) -> tuple[str, ...]:
        return () if self.choices.crosses_only and self._draft.crosses else self.main_effects

    def _is_number(self, name: str) -> bool:
        return self.kind(name) in ("number", "days")

    def _present(self, by_column: Mapping[str, Any]) -> dict[str, Any]:
        return {name: each for name, each in by_column.items() if name in self.as_read.columns}


def _unasked(column: Column) -> Kind | None:
    """The kind that a column has if none is chosen. A date has none, as it is left out."""
    return None if column.guess.kind == "date" else column.guess.feature_kind


def _with_labels_that_occur(table: Table, settings: Settings) -> Settings:
    """A positive class or a reference lies dormant while no row has it.

    So do directions while there are more than two classes.
    """
    plain = settings.changed(positive=None, reference={}, monotone={})
    if settings == plain:
        return settings
    try:
        cases = select(table, plain).cases
    except InputError:
        return plain  # the page says what is wrong
    is_positive = cases.target.classes[:-1] == (settings.positive,)
    return settings.changed(
        positive=settings.positive if is_positive else None,
        reference=references_that_occur(cases, settings),
        monotone=settings.monotone if cases.target.positive else {},
    )


def references_that_occur(cases: Cases, settings: Settings) -> dict[str, str]:
    classes = cases.target.classes

    def occurs(name: str, label: str) -> bool:
        if name == cases.target.name:
            return len(classes) > 2 and label in classes
        if name in settings.binned:
            alone = replace(cases, values={name: cases.values[name]})
            return Vocabulary(alone, settings).ranges(name, settings).code(label) is not None
        if (levels := cases.categories.get(name)) is None or cases.kinds[name] == "list":
            return False
        factor = Category.learn(name, "category", levels, cases.observations, settings.min_count)
        return factor.code(label) < len(factor.levels)

    return {name: label for name, label in settings.reference.items() if occurs(name, label)}
