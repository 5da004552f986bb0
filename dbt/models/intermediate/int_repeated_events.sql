with identified as (
    select
        file_id, file_order, row_number, person_id, occurred_at, step, conversions, value, event_id,
        is_touch, touchpoint_key,
        {{ pathcredit.hash64(texts=['event_id']) }} as event_key
    from {{ ref('int_person_events') }}
    where event_id is not null and {{ pathcredit.has_column('event_id') }}
),

shared_keys as (
    select event_key from identified group by event_key having count(*) > 1
),

-- Rows of one id with different values may be order lines, which int_conversions settles.
-- Two systems may number their events alike, so across files a repeat must be the same person's.
numbered as (
    select
        file_id,
        row_number,
        occurred_at,
        is_touch,
        touchpoint_key,
        row_number() over (
            partition by event_id, conversions > 0, value, file_id order by {{ pathcredit.event_order() }}
        ) as number_in_file,
        row_number() over (
            partition by event_id, conversions > 0, value, person_id order by {{ pathcredit.event_order() }}
        ) as number_for_person
    from identified
    where event_key in (select event_key from shared_keys)
)

select file_id, row_number, occurred_at, is_touch, touchpoint_key
from numbered
where number_in_file > 1 or number_for_person > 1
