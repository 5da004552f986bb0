with outcomes as (
    select
        path_key,
        channel_ids,
        segment_id,
        conversions,
        value,
        cast(case when is_converted then 1 else 0 end as double) as converting_journeys,
        cast(case when is_converted then 0 else 1 end as double) as non_conversions
    from {{ ref('int_observed_journeys') }}
    where touch_count > 0

    union all

    select {{ pathcredit.list_hash('channel_ids') }}, channel_ids, 0, conversions, value, conversions, non_conversions
    from {{ ref('int_given_paths') }}
)

select
    path_key,
    channel_ids,
    segment_id,
    sum(conversions) as conversions,
    sum(value) as value,
    sum(converting_journeys) as converting_journeys,
    sum(non_conversions) as non_conversions
from outcomes
group by path_key, channel_ids, segment_id
