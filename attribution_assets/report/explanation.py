"""Why one conversion was credited as it was, from the published results."""

from collections.abc import Iterator

from attribution_assets.errors import InputError
from attribution_assets.paths import BASELINE, UNATTRIBUTED
from attribution_assets.report.results import Results, Row
from attribution_assets.report.words import counted, divided, duration, percent, ratio
from attribution_assets.spec import suggestion

_STEP = " > "

_SHARES = f"""
    with touches as (
        select position, touched_at, channel, campaign
        from detail.credited_touches join detail.credited_touchpoints using (touchpoint_number)
        where conversion_number = $1
    ),
    shares as (
        select model, position, touched_at, channel, campaign, coalesce(share, 0) as share
        from touches
        cross join (select unnest($2::varchar[]) as model)
        left join (
            select model, position, share from detail.touch_shares where conversion_number = $1
        ) using (model, position)
        union all
        select
            model, null, null,
            if(exists (from touches), '{BASELINE}', '{UNATTRIBUTED}'), null, share
        from detail.untouched_shares join detail.model_keys using (model_key)
        where conversion_number = $1 and list_contains($2, model)
    )
    select
        model, conversion_id, user_id, converted_at, position, touched_at, channel, campaign,
        share, share * conversions as conversions, share * value as value
    from shares, (from detail.credited_conversions where conversion_number = $1)
    order by list_position($2, model), position
"""


def find_conversions(results: Results, column: str | None, wanted: str | None) -> list[Row]:
    """Those with that value in a column, the latest first. With no column, one good example."""
    if column is None:
        rows = results.rows(
            "from detail.credited_conversions order by "
            "len(string_split(path, $1)) between 3 and 6 desc nulls last, value desc, "
            "conversion_id, path limit 1",
            _STEP,
        )
    else:
        rows = results.rows(
            f"from detail.credited_conversions where {column} = ? "
            "order by converted_at desc, conversion_id",
            wanted,
        )
    if not rows:
        raise InputError(
            f"No conversion has the {column} {wanted!r}. The table touch_attribution lists them."
            if column
            else "The results hold no conversions."
        )
    return rows


def touch_models(results: Results, named: list[str]) -> list[str]:
    """The named models, or else all that credit touches: the recommended one or its kin first."""
    crediting = {
        row.model for row in results.rows("select distinct model from campaign_attribution")
    }
    first = "markov_path" if results.recommended == "markov" else results.recommended
    known = [model for model in dict.fromkeys([first, *results.models]) if model in crediting]
    for model in named or ([] if known else results.models):
        if model not in results.models:
            raise InputError(f"--models: {model} is not in the results. {suggestion(model, known)}")
        if model not in known:
            raise InputError(
                f"{model} credits whole channels, never one conversion. "
                "markov_path shares each journey by the same removal effects."
            )
    return list(dict.fromkeys(named)) or known


def shares(results: Results, conversion: Row, models: list[str]) -> list[Row]:
    """A row per model and touch, those with no credit too, and one for what no touch gets."""
    return results.rows(_SHARES, conversion.conversion_number, models)


def reasons(results: Results, model: str, rows: list[Row]) -> Iterator[str]:
    """The evidence behind one model's rows of `shares`. A fixed rule needs none."""
    channels = list(dict.fromkeys(row.channel for row in rows if row.position))
    if not channels:
        yield "No touch lies within the lookback before it, so no channel can be credited."
    elif model == "incremental":
        yield from _by_fades(results, rows)
    elif len(channels) == 1:
        yield f"{channels[0]} is the journey's only channel, so it gets everything."
    elif model in ("markov_path", "markov_corrected"):
        for row in _of_channels(results, "markov_effects", channels):
            yield f"Without {row.channel}, the chain loses {percent(row.removal_effect, 1)}."
    elif model == "logistic_bagged":
        for row in _of_channels(results, "logistic_coefficients", channels):
            yield f"{row.channel} changes the log odds of converting by {ratio(row.coefficient)}."
    elif any(_STEP in channel for channel in channels):
        return  # The rates below are read from the text of paths.
    elif model in ("markov_odds", "pairwise"):
        for channel in channels:
            rate = _rate(results, "list_contains(steps, ?)", channel)
            yield f"Journeys that hold {channel}: {rate}."
    elif model in ("shapley", "logistic", "boosted"):
        same = "list_has_all($1, steps) and list_has_all(steps, $1)"
        yield f"Journeys with just these channels: {_rate(results, same, channels)}."
        for channel in channels:
            rest = [other for other in channels if other != channel]
            yield f"The same without {channel}: {_rate(results, same, rest)}."
        yield "It weighs every smaller set too, and trusts a rate less where journeys are few."


def days_before(row: Row) -> float | None:
    if row.touched_at is None or row.converted_at is None:
        return None
    return float((row.converted_at - row.touched_at).total_seconds()) / 86400


def _by_fades(results: Results, rows: list[Row]) -> Iterator[str]:
    fades = results.rows("select distinct channel, half_life_days from channel_fades")
    half_lives = {row.channel: row.half_life_days for row in fades}
    overall = {row.channel: row.share for row in results.credit["incremental"]}
    for channel, latest in {row.channel: row for row in rows if row.position}.items():
        if channel in half_lives:
            yield (
                f"{channel} earns {percent(overall[channel])} of all conversions, and half of a "
                f"touch's effect comes within {duration(half_lives[channel])}. Its latest touch "
                f"here was {duration(days_before(latest) or 0)} before."
            )
        elif not overall[channel]:
            yield f"{channel} gets nothing: it is direct, or no effect of it was found."
    for row in rows:
        if row.channel == BASELINE and row.share >= 0.0005:
            yield f"{BASELINE} is the {percent(row.share, 1)} that no touch accounts for."


def _of_channels(results: Results, table: str, channels: list[str]) -> list[Row]:
    return results.rows(f"from {table} where list_contains(?, channel)", channels)


def _rate(results: Results, condition: str, parameter: object) -> str:
    (row,) = results.rows(
        f"""
        select sum(converting_journeys) as won, sum(converting_journeys + non_conversions) as seen
        from (select *, string_split(path, '{_STEP}') as steps from paths) where {condition}
        """,
        parameter,
    )
    if not row.seen:
        return "none were seen"
    return f"{percent(divided(row.won, row.seen), 1)} of {counted(row.seen, 'journey')} converted"
