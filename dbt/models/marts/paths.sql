{{ config(materialized='view', meta={'is_quick': true}) }}

select {{ pathcredit.path_text('channel_ids') }} as path, counted.*
from {{ ref('int_paths') }} as counted
cross join {{ pathcredit.channel_names(ref('channels')) }}
