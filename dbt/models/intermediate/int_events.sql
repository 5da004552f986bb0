{{ config(materialized='view') }}
{% set shared = ['person_id', 'occurred_at', 'step', 'file_id', 'file_order', 'row_number'] + pathcredit.segment_columns() %}
{% set touchpoints = '(select * from ' ~ ref('touchpoints') ~ ' where channel_id is not null) as touchpoints' %}

select
    {{ shared | join(', ') }},
    touchpoint_id,
    channel_id,
    cast(0 as double) as conversions,
    cast(0 as double) as value,
    cast(null as string) as conversion_id,
    null as conversion_key
from {{ ref('int_distinct_events') }} as events
inner join {{ touchpoints }} on events.touchpoint_key = touchpoints.touchpoint_key
where is_touch and conversions = 0 and person_id is not null

union all

select
    {{ shared | join(', ') }},
    touchpoint_id,
    channel_id,
    conversions,
    value,
    conversion_id,
    order_key
from {{ ref('int_conversions') }} as orders
left join {{ touchpoints }} on orders.is_touch and orders.touchpoint_key = touchpoints.touchpoint_key
