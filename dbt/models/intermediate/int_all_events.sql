{{ config(materialized='view') }}
{% set visits, criteo = ref('int_visits'), ref('stg_criteo') %}

with combined as (
    select * from {{ ref('stg_events') }}
    union all
    select * from {{ ref('stg_conversions') }}
    {% if var('exports') %}
    union all
    select * from {{ visits }}
    union all
    select * from {{ criteo }}
    {% endif %}
)

select
    {% for column in pathcredit.event_columns() %}
        {{ pathcredit.in_one_currency(column) if column in ('value', 'cost') else column }} as {{ column }},
    {% endfor %}
    {{ pathcredit.touchpoint_key() }} as touchpoint_key
from combined
where {{ pathcredit.is_known('occurred_at') }}
