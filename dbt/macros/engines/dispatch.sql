{# All SQL that differs between engines. duckdb.sql and spark.sql hold the two spellings. #}

{# A user's text as a literal that stays text. #}
{% macro text(value) %}{{ return(adapter.dispatch('text', 'pathcredit')(value)) }}{% endmacro %}

{# A well-mixed 64-bit hash of lists of expressions, nulls included. Text must come as `texts`. #}
{% macro hash64(values=[], texts=[]) %}
  {{ return(adapter.dispatch('hash64', 'pathcredit')(values, texts)) }}
{% endmacro %}

{# The same of a list of integers. #}
{% macro list_hash(list) %}{{ return(adapter.dispatch('list_hash', 'pathcredit')(list)) }}{% endmacro %}

{# A 60-bit hash of a text that is the same on every engine, so that all draw the same samples. #}
{% macro ticket(text) %}{{ return(adapter.dispatch('ticket', 'pathcredit')(text)) }}{% endmacro %}

{# An aggregate: the values in order of a unique integer, without the rows where that is null. #}
{% macro ordered_list(value, order) %}
  {{ return(adapter.dispatch('ordered_list', 'pathcredit')(value, order)) }}
{% endmacro %}

{% macro join_list(list, separator) %}
  {{ return(adapter.dispatch('join_list', 'pathcredit')(list, separator)) }}
{% endmacro %}

{# A query: the rows of a relation once per item of a list, with `item` and `item_number` from 1. #}
{% macro unnested(relation, list) %}
  {{ return(adapter.dispatch('unnested', 'pathcredit')(relation, list)) }}
{% endmacro %}

{# Microseconds since 1970, as a bigint. #}
{% macro epoch_micros(timestamp) %}
  {{ return(adapter.dispatch('epoch_micros', 'pathcredit')(timestamp)) }}
{% endmacro %}

{% macro from_epoch_micros(micros) %}
  {{ return(adapter.dispatch('from_epoch_micros', 'pathcredit')(micros)) }}
{% endmacro %}

{# The wall clock in the workspace's time zone at a UTC time, and the reverse. #}
{% macro to_local(timestamp) %}
  {{ return(timestamp if var('timezone') == 'UTC' else adapter.dispatch('to_local', 'pathcredit')(timestamp)) }}
{% endmacro %}

{% macro to_utc(timestamp) %}
  {{ return(adapter.dispatch('to_utc', 'pathcredit')(timestamp)) }}
{% endmacro %}

{% macro replace_all(value, pattern, replacement) %}
  {{ return(adapter.dispatch('replace_all', 'pathcredit')(value, pattern, replacement)) }}
{% endmacro %}

{# A condition: the regular expression is found somewhere in the value. #}
{% macro matches(value, pattern) %}
  {{ return(adapter.dispatch('matches', 'pathcredit')(value, pattern)) }}
{% endmacro %}
