{{ config(meta={'input_fault': true, 'dagster': {'ref': {'name': 'int_order_rows'}}}) }}

select
    'Rows with the id ' || coalesce(min(conversion_id), min(event_id)) || ' have different values ('
    || cast(min(value) as string) || ' and ' || cast(max(value) as string)
    || '), so they may be order lines. Set order_lines on that input to sum, to add them up, or to first, '
    || 'to keep the first: for example --set inputs.events.order_lines=sum' as message
from {{ ref('int_order_rows') }}
where has_siblings and not is_refund
group by order_key
having min(value) <> max(value) and max(case when line_number = 1 then order_lines end) = 'ask'
