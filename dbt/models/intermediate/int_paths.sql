-- A run has events or path tables, never both.
select
    path_key,
    channel_ids,
    segment_id,
    sum(conversions) as conversions,
    sum(value) as value,
    cast(count(case when is_converted then 1 end) as double) as converting_journeys,
    cast(count(*) - count(case when is_converted then 1 end) as double) as non_conversions
from {{ ref('int_observed_journeys') }}
where touch_count > 0
group by path_key, channel_ids, segment_id

union all

select
    {{ pathcredit.list_hash('channel_ids') }},
    channel_ids,
    0,
    sum(conversions),
    sum(value),
    sum(conversions),
    sum(non_conversions)
from {{ ref('int_given_paths') }}
group by channel_ids
