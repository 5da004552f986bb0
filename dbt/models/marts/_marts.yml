version: 2

models:
  - name: channels
    description: One row per channel with touches.
    columns:
      - {name: channel_id, description: "The code that models use: 0 to n − 1, with no gaps."}
      - {name: channel, description: The channel's name., data_tests: [unique]}
      - {name: channel_key, description: The name without letter case or extra spaces.}
      - {name: is_direct, description: Whether it stands for direct visits.}

  - name: touchpoints
    description: One row per distinct way that a touch is described.
    columns:
      - {name: touchpoint_id, description: "0 to n − 1, with no gaps."}
      - {name: touchpoint_key, description: A hash of the description., data_tests: [unique]}
      - {name: channel_id, description: Null where events so described are no touches.}
      - {name: campaign}
      - {name: tactic}
      - {name: creative}
      - {name: placement}
      - {name: is_view, description: A view rather than a click or visit.}

  - name: segments
    description: >
      The values behind each `segment_id`, one row per column of the `segments` setting.
      Empty without that setting, when every `segment_id` is 0.
    columns:
      - {name: segment_id, description: One combination of segment values.}
      - {name: segment_number, description: "The column's place in the setting, from 1."}
      - {name: segment, description: The value; null where the journey has none.}

  - name: period
    description: One row that describes the analysed period.
    columns:
      - {name: started_at, description: "The first event, in UTC. Null without times."}
      - {name: as_of, description: "The last moment that counts, in UTC. Null without times."}
      - {name: first_day, description: In the workspace's time zone.}
      - {name: last_day, description: In the workspace's time zone.}
      - {name: conversions, description: The input's total, counted before journeys are built.}
      - {name: value, description: The input's total, counted before journeys are built.}

  - name: journeys
    description: One row per journey. A conversion with no touch is a journey with no path.
    columns:
      - {name: journey_id, description: The person and the journey's number.}
      - {name: user_id}
      - {name: journey_number, description: "The journey's place among the person's, from 1."}
      - {name: started_at, description: "The first touch kept, in UTC."}
      - {name: ended_at, description: "The conversion or else the last touch, in UTC."}
      - {name: observed_until, description: "The conversion, the lapse or `as_of`."}
      - {name: status, description: "converted, lapsed or open."}
      - {name: path}
      - {name: path_key, description: A hash of the path's channel ids.}
      - {name: conversion_id}
      - {name: conversions}
      - {name: value}
      - {name: touch_count}
      - {name: segment_id}

  - name: journey_touches
    description: One row per touch that a journey keeps, with the journey's facts beside it.
    columns:
      - {name: journey_id}
      - {name: user_id}
      - {name: journey_number}
      - {name: position, description: From 1.}
      - {name: touch_count, description: The journey's length.}
      - {name: touched_at}
      - {name: channel_id}
      - {name: touchpoint_id}
      - {name: started_at}
      - {name: ended_at}
      - {name: observed_until}
      - {name: status}
      - {name: segment_id}

  - name: converted_journeys
    description: >
      What the models share out: converting journeys, and refunds that match none.
      A row with no touches goes to (unattributed). Empty where the input is a path table.
    columns:
      - {name: journey_id, description: Unique; null for a refund.}
      - {name: conversion_id, description: The input's id or else the journey's.}
      - {name: user_id}
      - {name: converted_at, description: In UTC. Null without times.}
      - {name: date, description: The day of the conversion in the workspace's time zone.}
      - {name: conversions}
      - {name: value}
      - {name: segment_id, description: -1 for a refund that matches no conversion.}
      - {name: channel_ids, description: "Per touch, in order; null for a refund."}
      - {name: touchpoint_ids}
      - {name: touch_times}

  - name: paths
    description: >
      One row per distinct path and segment. In a path table given as input, conversions
      with no path are a row with no channels.
    columns:
      - {name: path}
      - {name: path_key}
      - {name: channel_ids}
      - {name: segment_id}
      - {name: conversions}
      - {name: value}
      - {name: converting_journeys}
      - {name: non_conversions}

  - name: path_totals
    description: The paths that have touches, with their segments added up. This is what is published.
    columns:
      - {name: is_ambiguous, description: "Whether a name holds >, so that two paths may have one text."}

  - name: channel_spend
    description: Spend per channel over the period. Spend that matches no traffic stays.
    columns:
      - {name: channel, data_tests: [not_null]}
      - {name: channel_id, description: Null where the spend matches no traffic.}
      - {name: spend}

  - name: channel_days
    description: One row per channel and day that has touches or spend. Empty without times.
    columns:
      - {name: date}
      - {name: channel}
      - {name: channel_id}
      - {name: spend, description: "Spend given for exactly that day; null where there is none."}
      - {name: touches, description: "All touches, whether a journey keeps them or not."}
      - {name: views, description: The touches that are views.}

  - name: lift_tests
    description: The results of experiments.
    columns:
      - {name: channel}
      - {name: channel_id, description: Null where the name matches no traffic.}
      - {name: first_day}
      - {name: last_day}
      - {name: started_at, description: The start of the first day in UTC.}
      - {name: ended_at, description: The end of the last day in UTC.}
      - {name: incremental_conversions}
      - {name: standard_error}
      - {name: coverage}

  - name: mmm_results
    description: The results of a media-mix model.
    columns:
      - {name: channel}
      - {name: channel_id, description: Null where the name matches no traffic.}
      - {name: first_day}
      - {name: last_day}
      - {name: conversions}
      - {name: value}
      - {name: low}
      - {name: high}

  - name: findings
    description: What the models above set aside or noticed, for the table `data_quality`.
