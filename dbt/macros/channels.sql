{# Names that differ only in letter case or spacing are one channel. #}
{% macro name_key(name) -%}
  lower(trim({{ pathcredit.replace_all(name, '\\s+', ' ') }}))
{%- endmacro %}

{# A condition: the name is one of those that the user listed. #}
{% macro is_one_of(name, names) -%}
  {%- if names -%}
    {{ pathcredit.name_key(name) }} in (
      {%- for listed in names %}{{ pathcredit.name_key(pathcredit.text(listed)) }}{{ ', ' if not loop.last }}{% endfor -%}
    )
  {%- else -%}
    false
  {%- endif -%}
{%- endmacro %}

{# A condition: the name fits one of these `like` patterns, in which `!` escapes. #}
{% macro is_like(name, patterns) -%}
  (
    {%- for pattern in patterns -%}
      {{ pathcredit.name_key(name) }} like {{ pathcredit.name_key(pathcredit.text(pattern)) }} escape '!'
      {{- ' or ' if not loop.last }}
    {%- endfor -%}
  )
{%- endmacro %}

{% macro touchpoint_key() -%}
  {{ pathcredit.hash64(['is_view'], texts=pathcredit.touchpoint_columns() | reject('eq', 'is_view') | list) }}
{%- endmacro %}

{# A relation of one row, with the `names` that path_text needs. #}
{% macro channel_names(channels) -%}
  (select {{ pathcredit.ordered_list('channel', 'channel_id') }} as names from {{ channels }}) as named
{%- endmacro %}

{% macro path_text(ids) -%}
  nullif({{ pathcredit.join_list(pathcredit.each(ids, 'id', pathcredit.item('names', 'id + 1')), ' > ') }}, '')
{%- endmacro %}

{# The columns that describe a touch. Their distinct values are few, so channels are named once. #}
{% macro touchpoint_columns() %}
  {{ return([
    'channel', 'source', 'medium', 'campaign', 'tactic', 'creative', 'placement',
    'referrer', 'landing_url', 'click_id_kind', 'is_view',
  ]) }}
{% endmacro %}
