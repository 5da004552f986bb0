{% set id_sets, accounts = ref('int_id_sets'), ref('int_accounts') %}
{% if not var('stitches') %}
{{ pathcredit.no_rows(['ids_key', 'person_id', 'own_id', 'is_moved', 'device', 'device_status', 'has_placeholder'], {
    'ids_key': pathcredit.hash64(['1']), 'is_moved': 'false', 'has_placeholder': 'false',
}) }}
{% else %}
{% set most = var('identity').max_accounts %}
{% set linking %}
with claimed as (
    select id_sets.*, owners.account, coalesce(devices.account, device) as device_node
    from {{ id_sets }} as id_sets
    left join {{ accounts }} as owners on coalesce(login, email, phone) = owners.id
    left join {{ accounts }} as devices on device = devices.id
),

uses as (
    select distinct device, device_node, claimed.account, logins.account is not null as has_login
    from claimed
    left join (select distinct account from {{ accounts }} where is_login) as logins on claimed.account = logins.account
    where device is not null and claimed.account is not null
),

judged as (
    select
        *,
        count(case when has_login then 1 end) over (partition by device) > 1
            or count(case when not has_login then 1 end) over (partition by device) > {{ most }} as is_shared,
        max(case when has_login then account end) over (partition by device) as device_login
    from uses
),

-- An address that is typed in on the devices of many different logins is no one's own.
placeholders as (
    select account as placeholder from judged where not is_shared and not has_login
    group by account having count(distinct device_login) > {{ most }}
),

links as (
    select device, device_node, account
    from judged
    where not is_shared and account not in (select placeholder from placeholders)
)
{% endset %}
{% set joined = pathcredit.components(linking ~ ' select device_node as one, account as other from links') %}

{{ linking }},

joined as (
    {{ joined }}
),

sets as (
    select
        ids_key, own_id, is_in_events, lookalikes, login, device, device_node,
        has_placeholder or placeholder is not null as has_placeholder,
        case when placeholder is null then account end as account
    from claimed
    left join placeholders on account = placeholder
),

rooted as (
    select
        sets.*,
        coalesce(root, account, device_node) as root,
        case
            when device in (select device from judged where is_shared) then 'shared'
            when device in (select device from links) then 'linked'
        end as link
    from sets
    left join joined on coalesce(account, device_node) = joined.id
),

{% if var('has_lookalikes') %}
-- A guess places devices that nothing else places. It never joins two known people.
guesses as (
    select device as guessed_device, coalesce(known_root, first_root) as guessed_root
    from (
        select
            device,
            link,
            min(case when link = 'linked' then device_root end) over alike as known_root,
            max(case when link = 'linked' then device_root end) over alike as other_root,
            min(case when link is null then device_root end) over alike as first_root,
            count(case when coalesce(link, 'linked') = 'linked' then 1 end) over alike as devices
        from (
            select device, link, min(lookalikes) as lookalikes, min(root) as device_root
            from rooted
            where lookalikes is not null and device is not null
            group by device, link
        ) as members
        window alike as (partition by lookalikes)
    ) as compared
    where link is null and devices > 1 and known_root is not distinct from other_root
),

placed as (
    select
        ids_key, own_id, is_in_events, has_placeholder, login, device,
        case when account is null and guessed_root is not null then guessed_root else root end as root,
        case when guessed_root is not null then 'guessed' else link end as link
    from rooted
    left join guesses on device = guessed_device
),
{% else %}
placed as (
    select * from rooted
),
{% endif %}

-- A person goes by a login, else by a device, and only else by the hash of an email or phone.
candidates as (
    select
        *,
        case
            when login in (select device from links) then '2' || login
            when login is not null then '1' || login
            when link = 'shared' and root <> device then null
            {% if var('ids_are_apart') %}
            when device like 'device:%' and substr(device, 8) not in (select id from {{ accounts }})
                then '3' || substr(device, 8)
            {% endif %}
            else '3' || device
        end as name
    from placed
),

named as (
    select
        *,
        case when root is not null then coalesce(substr(min(name) over (partition by root), 2), root) end as person_id
    from candidates
)

select
    ids_key,
    person_id,
    own_id,
    person_id is distinct from own_id as is_moved,
    device,
    case when device is not null then coalesce(link, 'alone') end as device_status,
    has_placeholder
from named
where is_in_events
{% endif %}
