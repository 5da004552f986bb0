{{ config(materialized='view') }}

select
    journey_id,
    user_id,
    journey_number,
    started_at,
    ended_at,
    observed_until,
    status,
    {{ pathcredit.path_text('channel_ids') }} as path,
    path_key,
    touch_count,
    conversion_id,
    journeys.conversions,
    journeys.value,
    journeys.segment_id
from {{ ref('int_observed_journeys') }} as journeys
cross join {{ pathcredit.channel_names(ref('channels')) }}
