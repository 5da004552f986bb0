with span as (
    select
        min(first_event_at) as first_event_at,
        {% if var('as_of') %}
            cast({{ pathcredit.text(var('as_of')) }} as timestamp)
        {% else %}
            max(last_event_at)
        {% endif %} as as_of
    from {{ ref('int_file_counts') }}
),

windowed as (
    select
        *,
        {% if var('window_days') %}
            {{ pathcredit.to_utc(pathcredit.local_date('as_of') ~ ' - ' ~ pathcredit.days(var('window_days') - 1)) }}
        {% else %}
            first_event_at
        {% endif %} as window_start
    from span
)

select
    greatest(first_event_at, window_start) as started_at,
    window_start,
    as_of,
    {{ pathcredit.local_date('greatest(first_event_at, window_start)') }} as first_day,
    {{ pathcredit.local_date('as_of') }} as last_day
from windowed
