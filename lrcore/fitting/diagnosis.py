"""Findings about a fit: what is wrong, where, and what to do."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from lrcore.arrays import Floats, Ints
from lrcore.features.cases import Cases
from lrcore.features.factors import Missing
from lrcore.findings import Finding, Remedy, Severity
from lrcore.fitting.coefficients import Coefficients
from lrcore.fitting.separation import Separation
from lrcore.fitting.training import Trained
from lrcore.phrases import count, figure, listing, quote, quoted
from lrcore.settings import Settings
from lrcore.solvers.curvature import MOST_EXACT
from lrcore.tables.column import Values
from lrcore.tables.levels import Levels

_RIDGE = Remedy("Use ridge", {"penalty": "ridge"})
_CASES_PER_WEIGHT = 2  # of the smaller classes; below this, estimates are mostly noise
_RARE_CLASS = 10
_MOST_FINDINGS_OF_A_KIND = 4


def diagnose(trained: Trained, coefficients: Coefficients, settings: Settings) -> Iterator[Finding]:
    yield from _leakage(trained, settings)
    if trained.penalty.separation:
        yield _separation(trained, trained.penalty.separation, settings)
    elif settings.penalty == "auto" and trained.penalty.name == "ridge":
        yield Finding(
            "too-wide",
            f"The model has more than {MOST_EXACT:,} weights, too many for plain maximum "
            f"likelihood. {_what_was_done(trained)} Pool rare levels or use fewer crosses.",
            remedies=(Remedy("Pool rare levels", {"min_count": max(20, 2 * settings.min_count)}),),
        )
    yield from _too_few_rows(trained)
    yield from _redundancy(trained, coefficients, settings)
    yield from _empty_cells(trained)
    if settings.searched:
        yield Finding(
            "searched",
            "Some terms were found by a search of these same rows, so p-values, intervals and "
            "cross-validated scores are optimistic.",
            severity="warning",
        )


def leave_out(columns: tuple[str, ...], settings: Settings) -> Remedy:
    features = tuple(name for name in settings.features or () if name not in columns)
    changes = {"features": features, **settings.terms_without(columns)}
    return Remedy(f"Leave out {quoted(columns, 2)}", changes)


def _separation(trained: Trained, cause: Separation, settings: Settings) -> Finding:
    encoder, target = trained.problem.encoder, trained.problem.cases.target
    places = np.flatnonzero(cause.one_sided.weights)
    places = places[np.argsort(-encoder.sizes[places], kind="stable")]
    columns, causes = encoder.columns_of(places), []
    if cause.number:
        columns = (cause.number, *columns)
        causes.append(f"{quote(cause.number)} alone splits the classes at a threshold")
    if len(places):
        names = [
            quote(cause.one_sided.labels[place])
            if place in cause.one_sided.labels
            else f"{quote(encoder.labels[place])} ({count(encoder.sizes[place], 'row')})"
            for place in places[:6].tolist()
        ]
        lack = "are all of one class" if target.is_binary else "lack a class"
        causes.append(f"the rows with {listing(names + [''] * (len(places) - 6), 6)} {lack}")
    if cause.combination:
        columns = (*(name for term in cause.combination for name in term.columns), *columns)
        together = " together" * (len(cause.combination) > 1)
        causes.append(
            f"{quoted(term.name for term in cause.combination)}{together} can split off a "
            "class without error"
        )
    columns = tuple(dict.fromkeys(columns))

    remedies = [_RIDGE] * (trained.penalty.name != "ridge")
    if target.is_binary and trained.problem.can_pin:
        remedies.append(Remedy("Use Firth's correction", {"penalty": "firth"}))
    pooled = [
        p
        for p in places
        if encoder.terms[encoder.owners[p]].discrete and not encoder.terms[encoder.owners[p]].steps
    ]
    if pooled and settings.min_count <= (largest := encoder.sizes[pooled].max()) < 100:
        remedies.append(Remedy("Pool rare levels", {"min_count": int(largest) + 1}))
    if len(places) and any(
        isinstance(f, Missing) for f in encoder.terms[encoder.owners[places[0]]].factors
    ):
        remedies.append(Remedy("Drop rows with blanks", {"missing": "drop"}))
    elif columns and len(trained.problem.cases.values) > 1:
        remedies.append(leave_out(columns[:1], settings))
    others = listing([remedy.label[0].lower() + remedy.label[1:] for remedy in remedies]).replace(
        " and ", " or "
    )
    severities: dict[str, Severity] = {"none": "problem", "ridge": "warning"}
    return Finding(
        "separation",
        f"Separation: {'; '.join(causes) or 'the classes can be split without error'}. Plain "
        f"maximum likelihood has no finite answer. {_what_was_done(trained)}"
        + (f" You can instead {others}." if others else ""),
        columns,
        severities.get(trained.penalty.name, "note"),
        tuple(remedies),
    )


def _what_was_done(trained: Trained) -> str:
    penalty = trained.penalty
    if penalty.name == "none":
        return "These weights would keep growing, and have no intervals."
    if penalty.name == "partial":
        return "Those weights alone were penalised (λ = 1), and the others keep their p-values."
    return (
        f"Ridge was used throughout ({ridge_strengths(penalty.strengths)}), so there are no "
        "p-values."
    )


def ridge_strengths(strengths: dict[str, float]) -> str:
    low, high = min(strengths.values(), default=0), max(strengths.values(), default=0)
    return (
        f"λ = {figure(low)}" if low == high else f"λ from {figure(low)} to {figure(high)}, by term"
    )


def _too_few_rows(trained: Trained) -> Iterator[Finding]:
    cases, basis = trained.problem.cases, trained.penalty.basis
    sizes, name = cases.class_sizes, cases.target.name
    weights = (basis.free.sum() if basis else trained.problem.encoder.width) * (len(sizes) - 1)
    if (smaller := cases.total - sizes.max()) < _CASES_PER_WEIGHT * weights:
        is_ridge = trained.penalty.name == "ridge"
        yield Finding(
            "few-rows",
            f"There are {count(weights, 'weight')} but only {count(smaller, 'row')} outside the "
            "largest class, so single weights are unreliable. Judge the model by held-out results.",
            severity="note" if is_ridge else "warning",
            remedies=() if is_ridge else (_RIDGE,),
        )
    rare = [
        f"{quote(label)} ({count(size, 'row')})"
        for label, size in zip(cases.target.classes, sizes, strict=True)
        if size < _RARE_CLASS and size < sizes.max() / 5
    ]
    if rare:
        message = (
            f"Too few rows to learn or to test a class: {listing(rare)}. Merge it into "
            "another, or add rows."
        )
        yield Finding("rare-class", message, (name,), "warning")


def _redundancy(
    trained: Trained, coefficients: Coefficients, settings: Settings
) -> Iterator[Finding]:
    encoder, basis = trained.problem.encoder, coefficients.basis
    if basis is None or encoder.width >= trained.problem.cases.total:
        return  # with more weights than rows, most are redundant by accident
    redundant = np.flatnonzero(~basis.free & ~coefficients.on_reference)
    recipes, by_source = basis.projection.tocsc(), defaultdict(list)
    for place in redundant.tolist():
        sources = recipes.indices[recipes.indptr[place] : recipes.indptr[place + 1]]
        sources = np.sort(sources[sources >= encoder.has_intercept])
        names = (
            [encoder.labels[p] for p in sources]
            if len(sources) < 3
            else encoder.columns_of(sources)
        )
        by_source[tuple(names)].append((place, sources))
    groups = sorted(by_source.items(), key=lambda group: -len(group[1]))
    effect = "no separate weight is fitted" if trained.is_pinned else "they share one effect"
    for names, members in groups[:_MOST_FINDINGS_OF_A_KIND]:
        places = np.array([place for place, _ in members])
        own = encoder.columns_of(places)
        subject = quoted((encoder.labels[place] for place in places), 6)
        verb = "is" if len(places) == 1 else "are each"
        cause = f"fixed by {quoted(names)}" if names else "the same in every row"
        spent = tuple(
            c
            for c in own
            if not any(basis.free[s].any() for t, s in encoder.spans.items() if c in t.columns)
        )
        yield Finding(
            "redundant",
            f"{subject} {verb} {cause}, so {effect}.",
            tuple(dict.fromkeys(own + encoder.columns_of(members[0][1]))),
            remedies=(leave_out(spent, settings),) if spent else (),
        )
    if rest := [place for _, members in groups[_MOST_FINDINGS_OF_A_KIND:] for place, _ in members]:
        message = f"Other columns also fix {quoted(encoder.labels[place] for place in rest)}."
        yield Finding("redundant", message, encoder.columns_of(np.array(rest)))


def _empty_cells(trained: Trained) -> Iterator[Finding]:
    named, columns = list[str](), dict[str, None]()
    for term in trained.problem.encoder.terms:
        if term.grid is not None and (empty := term.find(term.grid) < 0).any():
            named += map(term.label, np.transpose(term.grid)[empty].tolist())
            columns |= dict.fromkeys(term.columns)
    if named:
        yield Finding(
            "empty-cells",
            f"No rows have {quoted(named, 3)}, so {'it is' if len(named) == 1 else 'they are'} not "
            "estimable. A new row there is scored by its two levels, without the cross.",
            tuple(columns),
        )


def _leakage(trained: Trained, settings: Settings) -> Iterator[Finding]:
    """A column that alone removes nearly every error of guessing the largest class."""
    cases = trained.problem.cases
    missed = 1 - cases.class_sizes.max() / cases.total
    if cases.total * missed < 15 or (
        trained.stop == "converged" and 1 - trained.run.point.accuracy > missed / 2
    ):
        return
    sample = cases.sample(5_000)
    errors = sample.total - sample.class_sizes.max()
    for name, values in sample.values.items():
        if _errors_left(values, sample) < 0.02 * errors:
            yield Finding(
                "leakage",
                f"{quote(name)} gives the target away: it alone predicts nearly every row. If it "
                "is only known after the outcome, leave it out, or the model will fail in use.",
                (name,),
                "problem",
                (leave_out((name,), settings),),
            )


def _errors_left(values: Values, cases: Cases) -> float:
    """The cases that a lookup by level, or one cut between each two classes, gets wrong."""
    codes = values.codes if isinstance(values, Levels) else _cut_between_classes(values, cases)
    classes = len(cases.target.classes)
    key = codes.astype(np.intp) * classes + cases.labels
    table = np.bincount(key, cases.counts, (codes.max() + 1) * classes).reshape(-1, classes)
    # A level met only once is right by construction, which proves nothing.
    return float(cases.total - table.max(axis=1)[table.sum(axis=1) > 1].sum())


def _cut_between_classes(values: Floats, cases: Cases) -> Ints:
    present = ~np.isnan(values)
    groups = [
        own
        for k in range(len(cases.target.classes))
        if len(own := values[present & (cases.labels == k)])
    ]
    groups.sort(key=np.median)
    cuts = [
        (np.quantile(low, 0.995) + np.quantile(high, 0.005)) / 2 for low, high in pairwise(groups)
    ]
    return np.where(present, np.searchsorted(np.sort(cuts), values), len(groups))
