{# For models that keep something of each file, so that only new and changed files are read. #}

{% macro stored_or_built() %}{{ return('incremental' if target.type == 'duckdb' else 'table') }}{% endmacro %}

{# A hook: drops what was kept of the files that have changed or gone. #}
{% macro forget_changed_files() %}
  {% set files = ref('int_files') %}
  {% if is_incremental() %}
    delete from {{ this }} as stored
    where not exists (select 1 from {{ files }} as files where files.file_version = stored.file_version)
  {% endif %}
{% endmacro %}

{#
  A query: the events of the files whose version is not among those of a query. DuckDB leaves the
  other files unopened only for a chain of `or`, and only if `offset` keeps later filters out of it.
#}
{% macro of_new_files(events, files, known_versions) %}
  {% set ids = run_query('select file_id from ' ~ files ~ ' where file_version not in (' ~ known_versions ~ ')').columns[0] %}
  select * from {{ events }}
  {% if ids | length > 50 %}
  where file_id in ({{ ids | join(', ') }})
  {% else %}
  where false{% for id in ids %} or file_id = {{ id }}{% endfor %}
  {% endif %}
  offset 0
{% endmacro %}

{# A relation: the events of the files that this model has kept nothing of. #}
{% macro unread(events) -%}
  {%- if is_incremental() and var('files_stand_alone') -%}
    ({{ pathcredit.of_new_files(events, ref('int_files'), 'select distinct file_version from ' ~ this) }})
  {%- else -%}
    {{ events }}
  {%- endif -%}
{%- endmacro %}
