{% set people, repeats = ref('int_people'), ref('int_repeated_events') %}
{% set own_rows = '(' ~ pathcredit.with_person(ref('int_file_orders'), people) ~ ')' %}

with order_rows as (
    select
        orders.file_id, row_number, person_id, occurred_at, step, touchpoint_key, is_touch,
        -- A file's place moves as others come and go.
        coalesce(files.file_order, orders.file_order) as file_order,
        {% for column in pathcredit.segment_columns() %}{{ column }}, {% endfor %}
        conversion_id, event_id, order_lines, conversions, currency,
        {% if 'ga4' in var('exports') %}
            -- Its columns do not show whether any conversion has a value.
            case when count(value) over () = 0 then conversions else value end
        {% else %}
            {{ 'value' if var('has_value') else 'conversions' }}
        {% endif %} as value,
        coalesce(value < 0, false) as is_refund,
        case
            when conversion_id is not null then {{ pathcredit.hash64(texts=['conversion_id']) }}
            when event_id is not null then {{ pathcredit.hash64(texts=['event_id', 'person_id']) }}
            else {{ pathcredit.hash64(['orders.file_id', 'row_number']) }}
        end as order_key
    from ({{ pathcredit.without_repeats(own_rows, repeats) }}) as orders
    left join {{ ref('int_files') }} as files on orders.file_id = files.file_id
),

{% if pathcredit.may_have('conversion_id') or pathcredit.may_have('event_id') %}
-- Most orders have one row, and need no sorting.
shared as (
    select order_key from order_rows where coalesce(conversion_id, event_id) is not null
    group by order_key having count(*) > 1
),

numbered as (
    select
        *,
        true as has_siblings,
        row_number() over (partition by order_key, is_refund order by {{ pathcredit.event_order() }}) as line_number
    from order_rows
    where exists (select 1 from shared where shared.order_key = order_rows.order_key)
    union all
    select *, false, 1
    from order_rows
    where not exists (select 1 from shared where shared.order_key = order_rows.order_key)
)
{% else %}
numbered as (
    select *, false as has_siblings, 1 as line_number from order_rows
)
{% endif %}

select
    *,
    -- A buyer whom nothing identifies still bought.
    case when person_id is null then '(unknown) ' || coalesce(
        'order ' || conversion_id,
        'event ' || event_id,
        'row ' || cast(row_number as string) || ' of ' || cast(file_id as string)
    ) end as stand_in_id
from numbered
