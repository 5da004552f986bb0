journey_rows:
  description: The journeys, without the texts that can be worked out.
  private: true
  person_level: true
  varied: [user_id]
  query: >
    select user_id, journey_number, started_at, ended_at, status = 'open' as is_open,
      path_key, conversion_id, conversions, value
    from journeys
  columns:
    user_id:
    journey_number: [integer, "The journey's place among the person's, from 1."]
    started_at: &started_at [timestamp, "The first touch that the journey keeps, in UTC."]
    ended_at: &ended_at [timestamp, "The conversion or else the last touch, in UTC."]
    is_open: [boolean, Whether it may still go on.]
    path_key: &path_key [ubigint, "A hash of the path's channels, in this run."]
    conversion_id: &conversion_id [varchar, "The input's id of the conversion, where it has one."]
    conversions: &conversions [double, The conversions that end the journey.]
    value: &value [double, "Their value, after refunds."]

path_rows:
  description: One row per distinct list of channels.
  private: true
  varied: [path]
  query: select * from path_totals
  columns:
    path_key: *path_key
    is_ambiguous: [boolean, "Whether a name holds >, so that two lists may have one text."]
    <<: &path_columns
      path:
      conversions: [double, The conversions at the end of this path.]
      value: [double, Their value.]
      non_conversions: [double, "Journeys that did not convert, lapsed or open."]
      converting_journeys: [double, Journeys that converted. One may end in several conversions.]

journeys:
  description: One row per journey. A conversion with no touch is a journey with no path.
  person_level: true
  query: select * from journeys
  view: |
    select
        user_id || ':' || journey_number as journey_id, user_id, started_at, ended_at,
        case when conversions > 0 then 'converted' when is_open then 'open' else 'lapsed' end as status,
        path, conversion_id, conversions, value
    from detail.journey_rows
    left join (
        -- Grouped, so that DuckDB skips the join where the path is not asked for.
        select path_key, any_value(path) as path from detail.path_rows group by path_key
    ) using (path_key)
  columns:
    journey_id: [varchar, "The person and the journey's number among theirs."]
    user_id:
    started_at: *started_at
    ended_at: *ended_at
    status: [varchar, "converted; lapsed once the days of inactivity have passed; open until then."]
    path:
    conversion_id: *conversion_id
    conversions: *conversions
    value: *value

paths:
  description: One row per distinct path, with how the journeys that took it ended.
  view: |
    select path, conversions, value, non_conversions, converting_journeys
    from detail.path_rows where not is_ambiguous
    union all
    select path, sum(conversions), sum(value), sum(non_conversions), sum(converting_journeys)
    from detail.path_rows where is_ambiguous group by path
  columns: *path_columns

period:
  description: One row with the analysed period and the input's totals in it.
  query: select * from period
  columns:
    first_day: [date, "The first day, in the workspace's time zone. Null without times."]
    last_day: [date, "The last day, in the workspace's time zone. Null without times."]
    as_of: [timestamp, "The last moment that counts, in UTC. Null without times."]
    conversions: [double, The conversions that every model shares out.]
    value: [double, The value that every model shares out.]
