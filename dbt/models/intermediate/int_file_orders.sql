{{ config(
    materialized=pathcredit.stored_or_built(),
    incremental_strategy='append',
    pre_hook='{{ pathcredit.forget_changed_files() }}',
) }}

select
    events.file_id, events.file_order, row_number, file_version,
    {{ (pathcredit.id_columns() + pathcredit.segment_columns()) | join(', ') }},
    occurred_at, step, touchpoint_key, is_touch,
    conversion_id, event_id, order_lines, conversions, value, currency
from {{ pathcredit.unread(ref('int_all_events')) }} as events
left join {{ ref('int_files') }} as files on events.file_id = files.file_id
where conversions > 0 or value < 0
