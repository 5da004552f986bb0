-- Not journey_touches: the lookback and the transforms count from a journey's end, so which
-- touches they keep would give the outcome away.
with journeys as (
    select
        people.person_key,
        coalesce(all_touchpoint_ids, touchpoint_ids) as ids,
        coalesce(all_touch_times, touch_times) as times
    from {{ ref('int_journeys') }} as journeys
    inner join {{ ref('exposure_people') }} as people on journeys.person_key = people.person_key
),

touches as (
    select person_key, item as touchpoint_id, {{ pathcredit.item('times', 'item_number') }} as touched_at
    from ({{ pathcredit.unnested('journeys', 'ids') }}) as listed
)

select person_key, touched_at, channel_id, is_view
from touches
inner join {{ ref('touchpoints') }} as touchpoints on touches.touchpoint_id = touchpoints.touchpoint_id
where touched_at is not null
