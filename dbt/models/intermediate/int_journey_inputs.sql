{{ config(materialized='view') }}
{% set people = ref('int_people') %}

select file_version as fact, cast(null as string) as person_id from {{ ref('int_files') }}

union all
select {{ pathcredit.hash64(['touchpoint_key', 'touchpoint_id', 'channel_id']) }}, null
from {{ ref('touchpoints') }}

-- A row in a new file can change an order that stands in an old one, and whose it is.
union all
select
    bit_xor({{ pathcredit.hash64(['file_id', 'row_number'], texts=['person_id']) }}) over (partition by order_key),
    coalesce(person_id, stand_in_id)
from {{ ref('int_order_rows') }}
where has_siblings or person_id is null

{% for person in ('person_id', 'own_id') if var('stitches') %}
union all
select {{ pathcredit.hash64(['ids_key'], texts=['person_id']) }}, {{ person }} from {{ people }}
where is_moved and {{ person }} is not null
{% endfor %}
