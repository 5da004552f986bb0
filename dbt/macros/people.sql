{# Which people's stored journeys are out of date, and how they are replaced. #}

{# One event's part of its person's fingerprint: the xor of these changes when any event does. #}
{% macro fingerprint_part() -%}
  {{ pathcredit.hash64(
    ['file_id', 'row_number', 'occurred_at', 'step', 'touchpoint_id', 'channel_id', 'conversions', 'value'],
    texts=(['conversion_id'] if pathcredit.may_have('conversion_id') else []) + pathcredit.segment_columns(),
  ) }}
{%- endmacro %}

{# The table of the int_journey_inputs that the stored journeys were built from. #}
{% macro stored_inputs() %}{{ return(this.incorporate(path={'identifier': this.identifier ~ '_built_from'})) }}{% endmacro %}

{# A hook, which runs in the journeys' own transaction. #}
{% macro store_inputs() %}
  {% set inputs = ref('int_journey_inputs') %}
  {% if var('files_stand_alone') %}create or replace table {{ pathcredit.stored_inputs() }} as from {{ inputs }}{% endif %}
{% endmacro %}

{# A query: people who may have changed. Unless files were only added, that takes reading all events. #}
{% macro changed_people(events, person_events, files, inputs) %}
  {% set stored = pathcredit.stored_inputs() %}
  {% set lost %}select count(*) from (from {{ stored }} except from {{ inputs }}) where person_id is null{% endset %}
  {% if var('files_stand_alone') and run_query(lost)[0][0] == 0 %}
    select person_id from (
        select person_id from ({{ pathcredit.of_new_files(person_events, files, 'select fact from ' ~ stored) }})
        union
        select person_id from (from {{ stored }} except from {{ inputs }})
        union
        select person_id from (from {{ inputs }} except from {{ stored }})
    )
    where person_id is not null
  {% else %}
    select person_id
    from (
        select person_id, {{ pathcredit.fingerprint_part() }} as part from {{ events }}
        union all
        select user_id, fingerprint from {{ this }} where fingerprint is not null
    ) as parts
    group by person_id
    having bit_xor(part) <> 0
  {% endif %}
{% endmacro %}

{# The strategy `replace_people`. A row with no journey names someone whose stored ones go. #}
{% macro get_incremental_replace_people_sql(arguments) %}
  {% set stored, built = arguments.target_relation, arguments.temp_relation %}
  delete from {{ stored }} where user_id in (select user_id from {{ built }} where journey_number is null);
  insert into {{ stored }} by name from {{ built }} where journey_number is not null
{% endmacro %}
