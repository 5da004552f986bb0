{{ config(
    materialized=pathcredit.stored_or_built(),
    incremental_strategy='append',
    pre_hook='{{ pathcredit.forget_changed_files() }}',
) }}
{% set columns = pathcredit.touchpoint_columns() | join(', ') %}

with counted as (
    select
        file_id,
        {{ columns }},
        is_touch,
        conversions = 0 and coalesce(value, 0) >= 0 as is_plain,
        {{ pathcredit.own_id() }} is not null as has_id,
        min(occurred_at) as first_event_at,
        max(occurred_at) as last_event_at,
        count(*) as events
    from {{ pathcredit.unread(ref('int_all_events')) }} as events
    group by all
)

select counted.*, {{ pathcredit.touchpoint_key() }} as touchpoint_key, file_version
from counted
left join {{ ref('int_files') }} as files on counted.file_id = files.file_id
