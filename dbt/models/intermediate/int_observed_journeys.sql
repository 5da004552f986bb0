{{ config(materialized='view') }}
{% set segments = ref('segments') %}
{% set lapses_at = 'ended_at + ' ~ pathcredit.days(var('inactivity_days')) %}

select
    journeys.*,
    {{ 'segment_id' if var('segment_count') else '0 as segment_id' }},
    user_id || ':' || cast(journey_number as string) as journey_id,
    case
        when is_converted then 'converted'
        -- An event exactly at the lapse would still continue the journey, so it is open until then.
        when {{ lapses_at }} < as_of then 'lapsed'
        else 'open'
    end as status,
    case when is_converted then ended_at else least({{ lapses_at }}, as_of) end as observed_until
from {{ ref('int_journeys') }} as journeys
{% if var('segment_count') %}
inner join {{ segments }} as segments on journeys.segment_key = segments.segment_key and segments.segment_number = 1
{% endif %}
cross join {{ ref('int_period') }}
where {{ pathcredit.is_in_window('ended_at') }}
