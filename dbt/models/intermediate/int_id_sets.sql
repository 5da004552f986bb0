{% set events, links, period = ref('int_all_events'), source('raw', 'identities'), ref('int_period') %}
{% set ids = pathcredit.id_columns() | join(', ') %}
{% set identity = var('identity') %}
{% set columns = ['ids_key', 'own_id', 'is_in_events', 'lookalikes', 'has_placeholder', 'login', 'device', 'email', 'phone'] %}
{% if not var('stitches') %}
{{ pathcredit.no_rows(columns, {'ids_key': pathcredit.hash64(['1']), 'is_in_events': 'false', 'has_placeholder': 'false'}) }}
{% else %}

with seen as (
    select distinct {{ ids }}, true as is_in_events, cast(null as string) as lookalikes from {{ events }}
    union all
    select distinct {{ ids }}, false, lookalikes
    from {{ links }} cross join {{ period }}
    where not coalesce(occurred_at > as_of, false)
),

-- An email is the same node whether it came as a login, a device id or an email.
nodes as (
    select
        {{ pathcredit.hash64(texts=pathcredit.id_columns()) }} as ids_key,
        {{ pathcredit.own_id() }} as own_id,
        is_in_events,
        lookalikes,
        user_id as login,
        {% if var('ids_are_apart') %}
            case when substr(anonymous_id, 1, 6) in ('email:', 'phone:') then '' else 'device:' end ||
        {% endif %} anonymous_id as device,
        'email:' || email_hash as email,
        'phone:' || phone_hash as phone
    from seen
),

-- No real person has this many: these are ids such as 0 or the address of the shop itself.
placeholders as (
    select login as id from nodes where login is not null group by login
    having greatest(count(distinct device), count(distinct email)) > {{ identity.max_devices }}
    {% for contact, other in (('email', 'phone'), ('phone', 'email')) %}
    union
    select {{ contact }} from nodes where {{ contact }} is not null group by {{ contact }}
    having count(distinct login) > {{ identity.max_accounts }}
        or (count(login) = 0 and count(distinct {{ other }}) > {{ identity.max_accounts }})
        or count(distinct device) > {{ identity.max_devices }}
    {% endfor %}
    {% for id in identity.ignored %}
    union select {{ pathcredit.text(id) }} union select {{ pathcredit.text('device:' ~ id) }}
    {% endfor %}
)

{% set kinds = ['login', 'device', 'email', 'phone'] %}
select
    ids_key, own_id, is_in_events, lookalikes,
    coalesce({% for kind in kinds %}bad_{{ kind }}.id{{ ', ' if not loop.last }}{% endfor %}) is not null as has_placeholder
    {% for kind in kinds %}, case when bad_{{ kind }}.id is null then {{ kind }} end as {{ kind }}{% endfor %}
from nodes
{% for kind in kinds %}left join placeholders as bad_{{ kind }} on nodes.{{ kind }} = bad_{{ kind }}.id
{% endfor %}
{% endif %}
