{% set touchpoints, events, channels = ref('int_touchpoints'), ref('int_distinct_events'), ref('channels') %}
{% set described = ['channel', 'source', 'medium', 'campaign', 'tactic'] %}
{% set rule_fields = dict(pathcredit.unchanged(['campaign', 'tactic']), source='traffic_source', medium='traffic_medium') %}

with spend as (
    select
        *,
        {{ pathcredit.hash64(texts=described) }} as spend_key,
        {{ pathcredit.given_tag('source') }} as traffic_source,
        {{ pathcredit.given_tag('medium') }} as traffic_medium
    from {{ ref('stg_spend') }}
),

described as (
    select distinct spend_key, {{ described | join(', ') }}, traffic_source, traffic_medium from spend
),

grouped as (
    select
        *,
        {% if var('spend_has_origins') %}
            case
                when traffic_medium is not null then nullif({{ pathcredit.default_channel() }}, 'Unassigned')
                -- What costs money is paid traffic, whether or not a medium says so.
                when traffic_source is not null then nullif(
                    {{ pathcredit.default_channel() | replace('traffic_medium', "'cpc'") }}, 'Paid Other'
                )
            end
        {% else %}
            cast(null as string)
        {% endif %} as default_channel
    from described
),

ruled as (
    select
        *,
        coalesce({{ pathcredit.ruled_channel(dict(rule_fields, channel='coalesce(channel, default_channel)')) }}, channel)
            as given_channel
    from grouped
),

{% if var('spend_has_origins') %}
unnamed as (
    select * from ruled where given_channel is null
),

-- A path table has channels and nothing else.
known_traffic as (
    select whole_channel, source, medium, campaign, is_ruled, touches from {{ touchpoints }}
    {% if not pathcredit.has_column('occurred_at') %}
    union all
    select channel, null, null, null, false, 1 from {{ channels }} where {{ pathcredit.has_column('steps') }}
    {% endif %}
),

{{ pathcredit.matched_spend('unnamed', 'known_traffic') }},
{% else %}
matched as (
    select spend_key, given_channel as whole_channel, 1 as share from ruled where false
),
{% endif %}

placed as (
    select
        ruled.spend_key,
        {{ pathcredit.without_personal(
            "coalesce(given_channel, whole_channel, default_channel, source, medium, campaign, 'Unassigned')"
        ) }} as whole_channel,
        {{ pathcredit.without_personal('campaign') }} as campaign,
        {{ pathcredit.without_personal('tactic') }} as tactic,
        coalesce(share, 1) as share
    from ruled
    left join matched on ruled.spend_key = matched.spend_key
),

given as (
    select
        first_day,
        last_day,
        whole_channel,
        {% if var('grain') == 'channel' %}
            whole_channel
        {% else %}
            -- Spend on a whole channel is not the spend of just its untagged traffic.
            case
                when {{ var('grain') }} is null and {{ pathcredit.name_key('whole_channel') }} in (
                    select {{ pathcredit.name_key('tagged.whole_channel') }} from {{ touchpoints }} as tagged
                    where tagged.name <> tagged.whole_channel
                ) then whole_channel || ': (not split)'
                else {{ pathcredit.at_grain('whole_channel') }}
            end
        {% endif %} as name,
        currency,
        {{ pathcredit.in_one_currency('spend') }} * share as spend,
        share < 1 as is_split,
        false as is_replaced
    from (select spend_key, first_day, last_day, currency, spend from spend) as amounts
    inner join placed on amounts.spend_key = placed.spend_key
),

named as (
    select * from given
    {% if pathcredit.has_column('cost') %}
    union all
    select
        day, day, whole_channel, name, currency, sum(cost), false,
        -- Otherwise a channel with both would pay twice.
        {{ pathcredit.name_key('costs.whole_channel') }} in (select {{ pathcredit.name_key('given.whole_channel') }} from given)
    from (
        select
            day, currency, cost,
            coalesce(whole_channel, {{ pathcredit.without_personal('own_channel') }}, 'Unassigned') as whole_channel,
            coalesce(name, {{ pathcredit.without_personal('own_channel') }}, 'Unassigned') as name
        from (
            select
                {{ pathcredit.local_date('occurred_at') }} as day, touchpoint_key, channel as own_channel, currency,
                sum(cost) as cost
            from {{ events }}
            where cost <> 0
            group by 1, 2, 3, 4
        ) as daily
        left join {{ touchpoints }} as touchpoints on daily.touchpoint_key = touchpoints.touchpoint_key
    ) as costs
    group by day, whole_channel, name, currency
    {% endif %}
),

shares as (
    select
        named.*,
        {{ pathcredit.name_key('name') }} as channel_key,
        case
            when is_replaced then 0
            when named.first_day is null or span.first_day is null then 1
            else greatest(
                {{ pathcredit.day_count('greatest(named.first_day, span.first_day)', 'least(named.last_day, span.last_day)') }}, 0
            ) / {{ pathcredit.day_count('named.first_day', 'named.last_day') }}
        end as share_in_period
    from named
    cross join {{ ref('int_period') }} as span
)

select
    coalesce(channels.channel, min(name) over (partition by shares.channel_key)) as channel,
    channels.channel_id,
    case when not is_replaced then first_day end as first_day,
    case when not is_replaced then last_day end as last_day,
    currency,
    spend * share_in_period as spend,
    spend * (1 - share_in_period) as spend_left_out,
    share_in_period > 0 as is_in_period,
    is_split,
    is_replaced
from shares
left join {{ channels }} as channels on shares.channel_key = channels.channel_key
