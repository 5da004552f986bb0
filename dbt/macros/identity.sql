{% macro id_columns() %}{{ return(['user_id', 'anonymous_id', 'email_hash', 'phone_hash']) }}{% endmacro %}

{# The person of a row that nothing links to another. #}
{% macro own_id() -%}
  {%- set ids = ['user_id'] + (['anonymous_id'] if pathcredit.may_have('anonymous_id') else []) -%}
  {%- for kind in ('email', 'phone') if pathcredit.has_column(kind ~ '_hash') -%}
    {%- do ids.append("'" ~ kind ~ ":' || " ~ kind ~ '_hash') -%}
  {%- endfor -%}
  {#- DuckDB can filter a plain column while it reads the file. -#}
  {{ 'coalesce(' ~ ids | join(', ') ~ ')' if ids | length > 1 else 'user_id' }}
{%- endmacro %}

{# A query: these events, each with its `person_id`. #}
{% macro with_person(events, people) %}
{% if var('stitches') %}
select
    events.*,
    case when moved.ids_key is null then {{ pathcredit.own_id() }} else moved.person_id end as person_id
from {{ events }} as events
left join (select ids_key, person_id from {{ people }} where is_moved) as moved
    on {{ pathcredit.hash64(texts=pathcredit.id_columns()) }} = moved.ids_key
{% else %}
select *, {{ pathcredit.own_id() }} as person_id from {{ events }}
{% endif %}
{%- endmacro %}

{#
  Finds the connected components of `edges`, a query of `one` and `other`, and gives a query of `id`
  and `root`, the lowest id of its component. Roots themselves are left out.

  Each round is the large-star and the small-star step of Kiveris et al. (2014), so even a long chain
  takes few. Rounds are tables, because Spark plans a CTE again for each use and limits recursion.
#}
{% macro components(edges) %}
  {% set tables = [] %}
  {% for name in ('odd', 'even') %}
    {% do tables.append(this.incorporate(path={'identifier': this.identifier ~ '__' ~ name ~ '_round'})) %}
  {% endfor %}
  {% set ordered %}
    select distinct greatest(one, other) as id, least(one, other) as root from ({{ edges }}) as edges where one <> other
  {% endset %}
  {% set state = namespace(query=ordered, table=tables[0], is_done=not execute) %}
  {% for _ in range(200) if not state.is_done %}
    {% set state.table = loop.cycle(*tables) %}
    {% do run_query('drop table if exists ' ~ state.table) %}
    {% do run_query('create table ' ~ state.table ~ ' as ' ~ state.query) %}
    {% set unsettled %}
      select id from (select id from {{ state.table }} union all select distinct root from {{ state.table }}) as ends
      group by id having count(*) > 1 limit 1
    {% endset %}
    {% set state.is_done = not run_query(unsettled).rows | length %}
    {% set state.query = pathcredit.star_round(state.table) %}
  {% endfor %}
  {% if not state.is_done %}{{ exceptions.raise_compiler_error('The ids did not settle into people.') }}{% endif %}
  select id, root from {{ state.table }}
{% endmacro %}

{% macro star_round(edges) %}
with neighbours as (
    select node, other, least(node, min(other) over (partition by node)) as lowest
    from (select id as node, root as other from {{ edges }} union all select root, id from {{ edges }}) as both_ways
),

large as (
    select distinct other as id, lowest as root from neighbours where other > node
)

select distinct case when root = lowest then id else root end as id, lowest as root
from (select id, root, min(root) over (partition by id) as lowest from large) as small
{% endmacro %}
