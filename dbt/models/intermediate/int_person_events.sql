{{ config(materialized='view') }}

{{ pathcredit.with_person(ref('int_all_events'), ref('int_people')) }}
