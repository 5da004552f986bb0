{{ config(materialized='view') }}
{% set amounts = ['conversions', 'value', 'converting_journeys', 'non_conversions'] %}

with with_touches as (
    select * from {{ ref('paths') }} where {{ pathcredit.size('channel_ids') }} > 0
),

totals as (
    {% if var('segment_count') %}
    select path_key, min(path) as path{% for name in amounts %}, sum({{ name }}) as {{ name }}{% endfor %}
    from with_touches
    group by path_key
    {% else %}
    select path_key, path, {{ amounts | join(', ') }} from with_touches
    {% endif %}
)

select totals.*, is_ambiguous
from totals
cross join (select count(*) > 0 as is_ambiguous from {{ ref('channels') }} where channel like '%>%') as names
