{{ config(materialized='view', meta={'is_quick': true}) }}
{% set order_rows = ref('int_order_rows') %}

with amounts as (
    select
        order_key,
        -- Some copies of an order may lack its value.
        coalesce(min_by(value, case when not is_refund and value is not null then line_number end), 0) as first_value,
        coalesce(sum(case when not is_refund then value end), 0) as summed_value,
        coalesce(sum(case when is_refund then value end), 0) as refunded
    from {{ order_rows }}
    where has_siblings
    group by order_key
),

orders as (
    select
        order_rows.*,
        coalesce(case when order_lines = 'sum' then summed_value else first_value end + refunded, value, 0) as net_value
    from {{ order_rows }} as order_rows
    left join amounts on order_rows.order_key = amounts.order_key
    where not is_refund and line_number = 1
)

select
    file_id, file_order, row_number, occurred_at, step, touchpoint_key, is_touch,
    {% for column in pathcredit.segment_columns() %}{{ column }}, {% endfor %}
    order_key, conversion_id, conversions,
    coalesce(person_id, stand_in_id) as person_id,
    greatest(net_value, 0) as value,
    least(net_value, 0) as excess_refund
from orders
