with conversions as (
    select * from {{ ref('int_conversions') }}
),

refunds as (
    select person_id, occurred_at, conversion_id, value
    from {{ ref('int_order_rows') }} as order_rows
    where is_refund and not exists (
        select 1 from conversions where conversions.order_key = order_rows.order_key
    )
    union all
    select person_id, occurred_at, conversion_id, excess_refund
    from conversions
    where excess_refund < 0
)

select refunds.*
from refunds
cross join {{ ref('int_period') }}
where {{ pathcredit.is_in_window('occurred_at') }}
