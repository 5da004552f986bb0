{{ config(
    materialized=pathcredit.stored_or_built(),
    incremental_strategy='append',
    pre_hook='{{ pathcredit.forget_changed_files() }}',
) }}
{% set step = 86400000000 if var('timezone') == 'UTC' else 900000000 %}

-- Every time zone's day starts on a quarter hour, and converting those is cheap.
with steps as (
    select
        file_id,
        touchpoint_key,
        floor({{ pathcredit.epoch_micros('occurred_at') }} / {{ step }}) as step_number,
        count(*) as touches
    from {{ pathcredit.unread(ref('int_all_events')) }} as events
    where is_touch and occurred_at is not null
    group by 1, 2, 3
)

select
    file_version,
    touchpoint_key,
    {{ pathcredit.local_date(pathcredit.from_epoch_micros('step_number * ' ~ step)) }} as date,
    cast(sum(touches) as bigint) as touches
from steps
left join {{ ref('int_files') }} as files on steps.file_id = files.file_id
group by 1, 2, 3
