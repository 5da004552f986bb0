{% macro default__text(value) -%}
  '{{ value | string | replace("'", "''") }}'
{%- endmacro %}

{#
  Hashed twice, because a hash of several values is linear in the last one. Texts that differ only
  in every eighth byte often get one hash, so each goes in a second time, shifted by four.
#}
{% macro default__hash64(values, texts) -%}
  hash(hash({{ (values + texts) | join(', ') }}{% for text in texts %}, '    ' || {{ text }}{% endfor %}))
{%- endmacro %}

{# DuckDB's own hash of a list confuses one path in fifty with another. #}
{% macro default__list_hash(list) -%}
  hash(list_transform({{ list }}, lambda entry, place: hash(place * 4294967296 + entry)))
{%- endmacro %}

{% macro default__ticket(text) -%}
  cast('0x' || left(md5({{ text }}), 15) as bigint)
{%- endmacro %}

{# Sorting each finished list is several times faster than an ordered aggregate. #}
{% macro default__ordered_list(value, order) -%}
  list_transform(
    list_sort(coalesce(
      list(struct_pack(place := {{ order }}, item := {{ value }})) filter (where {{ order }} is not null),
      []
    )),
    lambda entry: entry.item
  )
{%- endmacro %}

{% macro default__join_list(list, separator) -%}
  array_to_string({{ list }}, {{ pathcredit.text(separator) }})
{%- endmacro %}

{% macro default__unnested(relation, list) -%}
  select
    * exclude ({{ list }}),
    unnest({{ list }}) as item,
    cast(generate_subscripts({{ list }}, 1) as integer) as item_number
  from {{ relation }}
{%- endmacro %}

{% macro default__epoch_micros(timestamp) -%}
  epoch_us({{ timestamp }})
{%- endmacro %}

{% macro default__from_epoch_micros(micros) -%}
  make_timestamp(cast({{ micros }} as bigint))
{%- endmacro %}

{% macro default__to_local(timestamp) -%}
  timezone({{ pathcredit.text(var('timezone')) }}, timezone('UTC', {{ timestamp }}))
{%- endmacro %}

{% macro default__to_utc(timestamp) -%}
  timezone('UTC', timezone({{ pathcredit.text(var('timezone')) }}, cast({{ timestamp }} as timestamp)))
{%- endmacro %}

{% macro default__replace_all(value, pattern, replacement) -%}
  regexp_replace({{ value }}, {{ pathcredit.text(pattern) }}, {{ pathcredit.text(replacement) }}, 'g')
{%- endmacro %}

{% macro default__matches(value, pattern) -%}
  regexp_matches({{ value }}, {{ pathcredit.text(pattern) }})
{%- endmacro %}
