{% set columns = pathcredit.touchpoint_columns() %}
{% set labels = ['campaign', 'tactic', 'creative', 'placement'] %}

with described as (
    select
        touchpoint_key,
        {% for column in columns %}{{ column }}, {% endfor %}
        min(first_event_at) as first_seen_at,
        cast(sum(events) as bigint) as touches
    from {{ ref('int_file_counts') }}
    where is_touch
    group by touchpoint_key, {{ columns | join(', ') }}
),

{% if var('has_origins') %}
origins as (
    {{ pathcredit.with_origins('described') }}
),

grouped as (
    select
        *,
        coalesce(
            channel,
            {% if not pathcredit.has_column('medium') %}
                -- With no medium to tell paid from unpaid, the source is the better name.
                case when traffic_source = lower(source) and not is_paid_click then source end,
            {% endif %}
            {{ pathcredit.default_channel() }}
        ) as given_channel
    from origins
),
{% else %}
grouped as (
    select *, source as traffic_source, medium as traffic_medium, false as is_ignored, channel as given_channel
    from described
),
{% endif %}

ruled as (
    select
        *,
        {{ pathcredit.ruled_channel(dict(
            pathcredit.unchanged(labels + ['referrer']),
            channel='given_channel', source='traffic_source', medium='traffic_medium',
        )) }} as ruled_channel
    from grouped
),

labelled as (
    select
        touchpoint_key, is_view, first_seen_at, touches,
        channel is null and is_ignored and coalesce(traffic_source, traffic_medium) is null as is_ignored,
        ruled_channel is not null as is_ruled,
        {% for column in labels %}
            case
                when lower({{ column }}) not in ('(not set)', '(none)', '(direct)', '(organic)', '(referral)')
                then {{ pathcredit.without_personal(column) }}
            end as {{ column }},
        {% endfor %}
        {{ pathcredit.without_personal('traffic_source') }} as source,
        {{ pathcredit.without_personal('traffic_medium') }} as medium,
        {{ pathcredit.without_personal('coalesce(ruled_channel, given_channel)') }} as whole_channel
    from ruled
),

named as (
    select *, {{ pathcredit.at_grain('whole_channel') }} as name from labelled
)

select
    *,
    case
        when not {{ pathcredit.is_one_of('whole_channel', var('excluded_channels')) }}
            and not {{ pathcredit.is_one_of('name', var('excluded_channels')) }}
        then name
    end as channel
from named
