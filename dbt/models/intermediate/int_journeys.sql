{{ config(
    materialized=pathcredit.stored_or_built(),
    incremental_strategy='replace_people',
    post_hook='{{ pathcredit.store_inputs() }}',
) }}
{% set person_events, files, inputs = ref('int_person_events'), ref('int_files'), ref('int_journey_inputs') %}
{% set segments = pathcredit.segment_columns() %}
{% set event, size = pathcredit.event, pathcredit.size %}

{% set fields = pathcredit.event_order_fields() %}
{% for name in ['conversion_key', 'touchpoint_id', 'channel_id'] + segments %}{% do fields.update({name: name}) %}{% endfor %}

with
{% if is_incremental() %}
changed_people as (
    {{ pathcredit.changed_people(ref('int_events'), person_events, files, inputs) }}
),
{% endif %}

wanted as (
    select
        person_id,
        {% for name, value in fields.items() %}{{ value }} as {{ name }}, {% endfor %}
        {{ pathcredit.fingerprint_part() }} as part
    from {{ ref('int_events') }}
    {% if is_incremental() %}where person_id in (select person_id from changed_people){% endif %}
),

people as (
    select
        person_id as user_id,
        {{ pathcredit.ticket('person_id') }} as person_key,
        {{ pathcredit.sorted_records(fields | list) }} as events,
        bit_xor(part) as fingerprint,
        cast(count(channel_id) as integer) as person_touches
    from {{ pathcredit.clustered('wanted', 'person_id') }} as events
    group by person_id
),

{% set is_end %}
    i = {{ size('events') }}
    or {{ event('i', 'conversion_key') }} is not null
    or {{ event('i + 1', 'occurred_at') }} > {{ event('i', 'occurred_at') }} + {{ pathcredit.days(var('inactivity_days')) }}
{% endset %}
ended as (
    select *, {{ pathcredit.only(pathcredit.numbers(1, size('events')), 'i', is_end) }} as ends
    from people
),

numbered as (
    {{ pathcredit.unnested('(select *, ends as own_end from ended) as listed', 'own_end') }}
),

bounded as (
    select
        user_id,
        person_key,
        events,
        item_number as journey_number,
        case when item_number = 1 then fingerprint end as fingerprint,
        case when item_number = 1 then person_touches else 0 end as person_touches,
        coalesce({{ pathcredit.item('ends', 'item_number - 1') }}, 0) + 1 as first_event,
        item as last_event,
        {{ event('item', 'occurred_at') }} as ended_at,
        {{ event('item', 'conversion_key') }} as conversion_key
    from numbered
),

{% set is_touch = event('i', 'channel_id') ~ ' is not null' %}
{% set is_recent %}
    coalesce({{ event('i', 'occurred_at') }} >= ended_at - {{ pathcredit.days(var('lookback_days')) }}, true)
{% endset %}
looked_back as (
    select *, {{ pathcredit.only('all_touches', 'i', is_recent) }} as path_0
    from (
        select *, {{ pathcredit.only(pathcredit.numbers('first_event', 'last_event'), 'i', is_touch) }} as all_touches
        from bounded
    ) as touched
),

{{ pathcredit.transformed_paths('looked_back', ref('channels')) }},

journeys as (
    select
        user_id, person_key, journey_number, ended_at, conversion_key, fingerprint, person_touches,
        {{ event(pathcredit.item('touches', 1), 'occurred_at') }} as started_at,
        {% for column in segments %}
            {% set given = pathcredit.only('touches', 'i', event('i', column) ~ ' is not null') %}
            coalesce({{ event('last_event', column) }}, {{ event(pathcredit.last_item(given), column) }})
                as given_{{ column }},
        {% endfor %}
        {% for name, field in (('all_touchpoint_ids', 'touchpoint_id'), ('all_touch_times', 'occurred_at')) %}
            case
                when {{ size('all_touches') }} > {{ size('touches') }} then {{ pathcredit.path_values('all_touches', field) }}
            end as {{ name }},
        {% endfor %}
        {{ pathcredit.path_values('touches', 'channel_id') }} as channel_ids,
        {{ pathcredit.path_values('touches', 'touchpoint_id') }} as touchpoint_ids,
        {{ pathcredit.path_values('touches', 'occurred_at') }} as touch_times
    from transformed
),

{% set last_bought_at %}
    max(case when conversion_key is not null then coalesce(ended_at, timestamp '9999-01-01 00:00:00') end) over (
        partition by user_id order by journey_number rows between unbounded preceding and 1 preceding
    )
{% endset %}
segmented as (
    select
        *
        {% for column in segments %},
            {% if loop.index == var('derived_segment') %}
                case
                    when {{ last_bought_at }} is null then 'new'
                    when coalesce(started_at, ended_at) - {{ pathcredit.days(var('reactivation_days')) }}
                        > {{ last_bought_at }} then 'reactivated'
                    else 'retained'
                end
            {% else %}
                given_{{ column }}
            {% endif %} as {{ column }}
        {% endfor %}
    from journeys
),

outcomes as (
    select order_key as outcome_key, conversions, value, conversion_id
    from {{ ref('int_conversions') }}
)

select
    user_id,
    person_key,
    journey_number,
    conversion_key is not null as is_converted,
    started_at,
    ended_at,
    cast({{ size('channel_ids') }} as integer) as touch_count,
    {{ pathcredit.list_hash('channel_ids') }} as path_key,
    channel_ids,
    touchpoint_ids,
    touch_times,
    all_touchpoint_ids,
    all_touch_times,
    {{ pathcredit.hash64(texts=segments) if segments else 'cast(0 as bigint)' }} as segment_key,
    {% for column in segments %}{{ column }}, {% endfor %}
    coalesce(conversions, 0) as conversions,
    coalesce(value, 0) as value,
    conversion_id,
    fingerprint,
    person_touches
from segmented
left join outcomes on conversion_key = outcome_key

{% if is_incremental() %}
union all by name
select person_id as user_id from changed_people
{% endif %}
