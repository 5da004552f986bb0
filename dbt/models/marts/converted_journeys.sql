{{ config(materialized='view', meta={'is_quick': true}) }}

with outcomes as (
    select
        conversions, value, journey_id, conversion_id, user_id, ended_at, segment_id,
        channel_ids, touchpoint_ids, touch_times
    from {{ ref('int_observed_journeys') }}
    where is_converted

    union all

    select 0, value, null, conversion_id, person_id, occurred_at, -1, null, null, null
    from {{ ref('int_unmatched_refunds') }}
)

select
    journey_id,
    coalesce(conversion_id, journey_id) as conversion_id,
    user_id,
    ended_at as converted_at,
    {{ pathcredit.local_date('ended_at') }} as date,
    conversions,
    value,
    segment_id,
    channel_ids,
    touchpoint_ids,
    touch_times
from outcomes
