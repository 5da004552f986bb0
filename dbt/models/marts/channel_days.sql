with counted as (
    select date, touchpoint_key, touches from {{ ref('int_file_days') }}
    union all
    select {{ pathcredit.local_date('occurred_at') }}, touchpoint_key, -1 from {{ ref('int_repeated_events') }}
    where is_touch
),

facts as (
    select
        date, channel, channels.channel_id, cast(null as double) as spend,
        sum(counted.touches) as touches,
        sum(case when is_view then counted.touches else 0 end) as views
    from counted
    inner join {{ ref('touchpoints') }} as touchpoints on counted.touchpoint_key = touchpoints.touchpoint_key
    inner join {{ ref('channels') }} as channels on touchpoints.channel_id = channels.channel_id
    group by date, channel, channels.channel_id
    having sum(counted.touches) > 0

    union all

    select first_day, channel, channel_id, spend, 0, 0
    from {{ ref('int_spend') }}
    where first_day = last_day
)

select
    date,
    channel,
    channel_id,
    sum(spend) as spend,
    cast(sum(touches) as bigint) as touches,
    cast(sum(views) as bigint) as views
from facts
inner join {{ ref('int_period') }} as span on date between span.first_day and span.last_day
group by date, channel, channel_id
