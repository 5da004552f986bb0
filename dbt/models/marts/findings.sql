{% set hits = pathcredit.all_hits({'ga4': ref('stg_ga4'), 'snowplow': ref('stg_snowplow'), 'segment': ref('stg_segment')}) %}
{% set visits, criteo, touchpoints = ref('int_visits'), ref('stg_criteo'), ref('int_touchpoints') %}
{% set person_events = ref('int_person_events') %}
{% set identity = pathcredit.identity_findings(ref('int_people'), source('raw', 'identities'), ref('int_period')) %}
{% set currencies = pathcredit.currencies_used(ref('int_order_rows'), ref('int_spend')) %}

with spend as (
    select * from {{ ref('int_spend') }}
),

found as (
    select
        'events' as input, 'set_aside' as kind, 'Rows after the as-of date' as detail,
        count(*) as row_count, cast(null as double) as amount
    from (
        select occurred_at from {{ ref('stg_events') }}
        union all
        select occurred_at from {{ ref('stg_conversions') }}
        {% if var('exports') %}
        union all
        select occurred_at from ({{ hits }}) as hits
        union all
        select occurred_at from {{ criteo }}
        {% endif %}
    ) as staged
    where not {{ pathcredit.is_known('occurred_at') }}

    union all
    select 'events', 'set_aside', 'Rows that repeat an event id', count(*), null
    from {{ ref('int_repeated_events') }}

    union all
    select
        'events',
        'set_aside',
        case when is_touch then 'Touches that name no person' else 'Rows that are neither a touch nor a conversion' end,
        sum(events),
        null
    from (
        select is_touch, events from {{ ref('int_file_counts') }} where is_plain and not (is_touch and has_id)
        {% if var('stitches') %}
        union all
        select is_touch, 1 from {{ person_events }}
        where is_touch and conversions = 0 and person_id is null and {{ pathcredit.own_id() }} is not null
        {% endif %}
    ) as unused
    group by is_touch

    union all
    select 'events', 'set_aside', 'Touches of excluded channels', sum(touches), null
    from {{ ref('touchpoints') }}
    where channel_id is null

    union all
    select
        'events',
        case when order_lines = 'sum' then 'note' else 'set_aside' end,
        case when order_lines = 'sum' then 'Order lines added to their order' else 'Rows that repeat a conversion id' end,
        count(*),
        sum(value)
    from {{ ref('int_order_rows') }}
    where line_number > 1 and not is_refund
    group by 2, 3

    union all
    select 'events', 'note', 'Refunds that match no conversion, or exceed it, and go to (unattributed)', count(*), sum(value)
    from {{ ref('int_unmatched_refunds') }}

    union all
    select 'events', 'note', 'Journeys that reach {{ var("max_touches") }} touches and keep no more', count(*), null
    from {{ ref('int_journeys') }}
    where touch_count >= {{ var('max_touches') }}

    union all
    select
        'events',
        'set_aside',
        'Touches that no journey keeps: before its lookback or the window, or dropped by a transform',
        (select sum(person_touches) from {{ ref('int_journeys') }})
            - (select coalesce(sum(touch_count), 0) from {{ ref('int_observed_journeys') }}),
        null

    union all
    select
        'spend',
        'set_aside',
        case
            when is_replaced then 'Daily costs of touches, in channels that a spend file covers'
            else 'Spend outside the analysed period'
        end,
        count(*),
        sum(spend_left_out)
    from spend
    where spend_left_out <> 0
    group by is_replaced

    union all
    select 'spend', 'assumed', 'Spend that fits several channels is split by their touches', count(*), sum(spend)
    from spend
    where is_split and is_in_period

    union all
    select 'spend', 'note', 'Spend that matches no traffic: ' || channel, count(*), sum(spend)
    from spend
    where channel_id is null and is_in_period
    group by channel

    {% for code, rate in var('currency').rates.items() %}
    union all
    select 'currency', 'note', 'Amounts in {{ code }}, converted to {{ var("currency").code }} at this rate', count(*), {{ rate }}
    from ({{ currencies }}) as used
    where currency = '{{ code }}'
    {% endfor %}

    {% if var('exports') %}union all {{ pathcredit.export_findings(hits, visits) }}{% endif %}
    {% if var('has_origins') %}union all {{ pathcredit.channel_findings(touchpoints) }}{% endif %}
    {% if var('stitches') %}union all {{ identity }}{% endif %}
)

select input, kind, detail, cast(row_count as bigint) as row_count, amount
from found
where row_count > 0
