{% set columns = pathcredit.segment_columns() or ['cast(null as string)'] %}

with combinations as (
    select distinct segment_key{% for column in columns %}, {{ column }} as value_{{ loop.index }}{% endfor %}
    from {{ ref('int_journeys') }}
    where {{ var('segment_count') > 0 }}
),

numbered as (
    select
        *,
        cast(row_number() over (
            order by {% for column in columns %}value_{{ loop.index }} nulls last{{ ', ' if not loop.last }}{% endfor %}
        ) - 1 as integer) as segment_id
    from combinations
)

{% for column in columns %}
select segment_id, segment_key, {{ loop.index }} as segment_number, value_{{ loop.index }} as segment from numbered
{{ 'union all' if not loop.last }}
{% endfor %}
