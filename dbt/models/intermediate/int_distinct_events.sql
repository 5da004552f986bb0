{{ config(materialized='view') }}

{{ pathcredit.without_repeats(ref('int_person_events'), ref('int_repeated_events')) }}
