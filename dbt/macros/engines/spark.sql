{% macro spark__text(value) -%}
  '{{ value | string | replace('\\', '\\\\') | replace("'", "\\'") }}'
{%- endmacro %}

{# xxhash64 skips nulls, which would make (a, null) and (null, a) one. #}
{% macro spark__hash64(values, texts) -%}
  xxhash64({% for value in values + texts %}{{ value }}, ({{ value }}) is null{{ ', ' if not loop.last }}{% endfor %})
{%- endmacro %}

{# Without a sign, as the results file stores it. #}
{% macro spark__list_hash(list) %}shiftrightunsigned(xxhash64({{ list }}), 1){% endmacro %}

{% macro spark__ticket(text) -%}
  cast(conv(left(md5({{ text }}), 15), 16, 10) as bigint)
{%- endmacro %}

{% macro spark__ordered_list(value, order) -%}
  sort_array(collect_list(
    case when {{ order }} is not null then struct({{ order }} as place, {{ value }} as item) end
  )).item
{%- endmacro %}

{% macro spark__join_list(list, separator) -%}
  array_join({{ list }}, {{ pathcredit.text(separator) }})
{%- endmacro %}

{% macro spark__unnested(relation, list) -%}
  select * except ({{ list }}, item_place), item_place + 1 as item_number
  from {{ relation }}
  lateral view posexplode({{ list }}) exploded as item_place, item
{%- endmacro %}

{% macro spark__epoch_micros(timestamp) -%}
  unix_micros({{ timestamp }})
{%- endmacro %}

{% macro spark__from_epoch_micros(micros) -%}
  timestamp_micros(cast({{ micros }} as bigint))
{%- endmacro %}

{% macro spark__to_local(timestamp) -%}
  from_utc_timestamp({{ timestamp }}, {{ pathcredit.text(var('timezone')) }})
{%- endmacro %}

{% macro spark__to_utc(timestamp) -%}
  to_utc_timestamp(cast({{ timestamp }} as timestamp), {{ pathcredit.text(var('timezone')) }})
{%- endmacro %}

{% macro spark__replace_all(value, pattern, replacement) -%}
  regexp_replace({{ value }}, {{ pathcredit.text(pattern) }}, {{ pathcredit.text(replacement) }})
{%- endmacro %}

{% macro spark__matches(value, pattern) -%}
  regexp_like({{ value }}, {{ pathcredit.text(pattern) }})
{%- endmacro %}
