{% set segments = ref('segments') %}

select
    people.person_key,
    journey_number,
    is_converted,
    coalesce(journey_number > first_purchase_number, false) as is_repeat,
    ended_at,
    least(ended_at + {{ pathcredit.days(var('inactivity_days')) }}, as_of) as lapses_at,
    ended_at - {{ pathcredit.days(var('lookback_days')) }} as credit_from,
    weight,
    {{ 'coalesce(segment_id, 0)' if var('segment_count') else '0' }} as segment_id
from {{ ref('int_journeys') }} as journeys
inner join {{ ref('exposure_people') }} as people on journeys.person_key = people.person_key
{% if var('segment_count') %}
left join {{ segments }} as segments on journeys.segment_key = segments.segment_key and segments.segment_number = 1
{% endif %}
cross join {{ ref('int_period') }}
where ended_at is not null
