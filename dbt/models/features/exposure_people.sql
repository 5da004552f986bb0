{% set buyers_touches = 250000 %}
{% set others_touches = 500000 %}
{% set tickets = 1000000000 %}

-- Not the mart journeys: one that ended before a rolling window may still be at risk inside it.
{% set ends = ref('int_journeys') %}

with volume as (
    select
        (select sum(touches) from {{ ref('touchpoints') }} where channel_id is not null) as touches,
        cast(sum(case when is_converted then touch_count else 0 end) as double)
            / greatest(sum(touch_count), 1) as converting_share
    from {{ ends }}
    where ended_at is not null
),

-- Buyers are rare, so they are sampled apart, and the weights undo it.
weights as (
    select
        greatest(touches * converting_share / {{ buyers_touches }}, 1) as buyers_weight,
        greatest(touches * (1 - converting_share) / {{ others_touches }}, 1) as others_weight
    from volume
),

candidates as (
    select user_id, person_key, min(case when is_converted then journey_number end) as first_purchase_number
    from {{ ends }}
    cross join weights
    where ended_at is not null and person_key % {{ tickets }} * least(buyers_weight, others_weight) < {{ tickets }}
    group by user_id, person_key
),

weighed as (
    select candidates.*, case when first_purchase_number is null then others_weight else buyers_weight end as weight
    from candidates
    cross join weights
)

select * from weighed
where person_key % {{ tickets }} * weight < {{ tickets }}
