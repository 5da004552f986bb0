{# Whether any loaded file has a column, so that work on absent ones is left out. #}
{% macro has_column(name) %}{{ return(name in var('event_columns')) }}{% endmacro %}

{# The same, where an export's staging or a user's own model might make the column. #}
{% macro may_have(name) %}{{ return(pathcredit.has_column(name) or not var('files_stand_alone')) }}{% endmacro %}

{% macro segment_columns() %}
  {% set columns = [] %}
  {% for number in range(1, var('segment_count') + 1) %}{% do columns.append('segment_' ~ number) %}{% endfor %}
  {{ return(columns) }}
{% endmacro %}

{# The columns that every staging model of events gives, in this order. #}
{% macro event_columns() %}
  {{ return(
    ['file_id', 'file_order', 'row_number'] + pathcredit.id_columns()
    + ['occurred_at', 'step'] + pathcredit.touchpoint_columns()
    + ['is_touch', 'conversions', 'value', 'cost', 'currency', 'event_id', 'conversion_id', 'order_lines']
    + pathcredit.segment_columns()
  ) }}
{% endmacro %}

{# A plain table of events or of conversions, in the shape of event_columns. #}
{% macro staged_table(relation) %}
with typed as (
    select
        file_id, file_order, row_number, user_id, anonymous_id, email_hash, phone_hash,
        occurred_at, step, channel, source, medium, campaign, tactic, creative, placement,
        referrer, landing_url, click_id_kind, cost, currency, event_id, conversion_id, order_lines,
        {% for column in pathcredit.segment_columns() %}{{ column }}, {% endfor %}
        conversion_is_touch, has_source,
        coalesce(channel, source, medium, referrer, click_id_kind) is not null as names_traffic,
        coalesce(is_view, false) as is_view,
        coalesce(conversions, 0) as conversions,
        value
    from {{ relation }}
),

flagged as (
    select
        *,
        case
            when value < 0 then false
            when conversions > 0 then conversion_is_touch and names_traffic
            {# In a log of sources, a visit with none is direct. A blank channel says nothing. #}
            else names_traffic or has_source
        end as is_touch
    from typed
)

select {{ pathcredit.event_columns() | join(', ') }} from flagged
{% endmacro %}

{# What orders a person's events, by name. Without times, the step is the time. #}
{% macro event_order_fields() %}
  {% set fields = {'occurred_at': 'occurred_at'} %}
  {% if not pathcredit.has_column('occurred_at') %}
    {% do fields.update(step='step') %}
  {% elif pathcredit.has_column('step') %}
    {% do fields.update(is_conversion='conversions > 0', step='coalesce(step, 1e300)') %}
  {% endif %}
  {# Touches first, then by file and row: in one number, because each field costs time. #}
  {% do fields.update(
    place='case when conversions > 0 then ' ~ 2 ** 62 ~ ' else 0 end + file_order * ' ~ 2 ** 40 ~ ' + row_number'
  ) %}
  {{ return(fields) }}
{% endmacro %}

{# A query: these events, but for those that repeat an event id. #}
{% macro without_repeats(events, repeats) %}
select events.*
from {{ events }} as events
{% if pathcredit.has_column('event_id') %}
where not exists (
    select 1 from {{ repeats }} as repeats
    where repeats.file_id = events.file_id and repeats.row_number = events.row_number
)
{% endif %}
{% endmacro %}

{% macro event_order() -%}
  {{ pathcredit.event_order_fields().values() | join(', ') }}
{%- endmacro %}
