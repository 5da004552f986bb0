{% for table in ('events', 'conversions') %}
select
    file_id,
    file_order,
    {{ pathcredit.hash64(['file_version'], texts=[pathcredit.text(var('as_of') or '')]) }} as file_version
from (
    select distinct file_id, file_order, file_version from {{ source('raw', table) }}
    where {{ var('files_stand_alone') }}
) as files
{{ 'union all' if not loop.last }}
{% endfor %}
