channel_attribution:
  description: Credit by channel. Each model's rows add up to the input's conversions and value.
  order_by: model, conversions desc, channel
  columns:
    model:
    channel:
    conversions:
    value:
    share: [double, "The share of all conversions, the bracketed rows included."]
    conversions_low: [double, The low end of the 95% interval; null without intervals.]
    conversions_high: [double, The high end of the 95% interval; null without intervals.]
    value_low: [double, The low end of the 95% interval; null without intervals.]
    value_high: [double, The high end of the 95% interval; null without intervals.]

campaign_attribution:
  description: Credit by channel and campaign, for the models that credit touches.
  order_by: model, channel, campaign
  columns:
    model:
    channel:
    campaign:
    conversions:
    value:

daily_attribution:
  description: Credit by day of conversion, for the models that credit touches. Empty without times.
  order_by: model, date, channel
  columns:
    model:
    date: [date, "The day of the conversion, in the workspace's time zone."]
    channel:
    conversions:
    value:

segment_attribution:
  description: Credit within each value of the segment columns, with models fitted apart.
  order_by: model, segment_by, segment, channel
  columns:
    model:
    segment_by: &segment_by [varchar, The segment column.]
    segment: &segment [varchar, "Its value, or (not set)."]
    channel:
    conversions:
    value:
    note: &segment_note [varchar, Why the segment has no fit of its own; null where it has one.]

segment_fits:
  description: What each segment's fit saw, and which segments were too thin to fit.
  order_by: model, segment_by, segment
  columns:
    model:
    segment_by: *segment_by
    segment: *segment
    status: [varchar, "ok, or pooled where the overall fit shared the segment's conversions."]
    note: *segment_note
    converting_journeys: [double, The segment's converting journeys that have touches.]
    non_converters: [double, The journeys without a conversion that the fit sees.]

credited_conversions:
  description: What the models share out. A row is a converting journey, a refund or a path.
  private: true
  varied: [conversion_id, user_id, path]
  columns:
    conversion_number: &conversion_number [integer, "The row of credited_conversions, in this run."]
    conversion_id: &conversion_id [varchar, "The input's id, or else the journey's; null for a path table."]
    user_id:
    converted_at: &converted_at [timestamp, The time of the conversion in UTC.]
    path:
    conversions: [double, The conversions to share out.]
    value: [double, The value to share out.]

credited_touchpoints:
  description: The distinct descriptions of the touches of converting journeys.
  private: true
  columns:
    touchpoint_number: &touchpoint_number [integer, "The row of credited_touchpoints, in this run."]
    channel:
    campaign:
    tactic: &tactic [varchar, The tactic of the touch.]
    creative: &creative [varchar, The creative of the touch.]
    placement: &placement [varchar, The placement of the touch.]

credited_touches:
  description: The touches of converting journeys.
  private: true
  columns:
    touch_number: &touch_number [integer, "The row of credited_touches, in this run."]
    conversion_number: *conversion_number
    position: &position [integer, "The touch's place in its journey, from 1; null in bracketed rows."]
    touched_at: &touched_at [timestamp, The time of the touch in UTC.]
    touchpoint_number: *touchpoint_number
    role_number: &role_number
      [integer, "The same for a channel that occurs as often among the same other channels."]

model_keys:
  description: A number for each model, which is four times as fast to write as its name.
  private: true
  columns:
    model:
    model_key: &model_key [integer, A hash of the model's name.]

own_shares:
  description: Each touch's share of its conversion, where that is above zero.
  private: true
  columns:
    model_key: *model_key
    touch_number: *touch_number
    share: &share [double, From 0 to 1.]

role_shares:
  description: The same by role, for the models that see only which channels a journey holds.
  private: true
  columns:
    model_key: *model_key
    role_number: *role_number
    share: *share

touch_shares:
  description: The touches that each model gives a share.
  private: true
  view: |
    select model, conversion_number, position, touched_at, touchpoint_number, share
    from detail.own_shares
    join detail.model_keys using (model_key)
    join detail.credited_touches using (touch_number)
    union all
    select model, conversion_number, position, touched_at, touchpoint_number, share
    from detail.role_shares
    join detail.model_keys using (model_key)
    join detail.credited_touches using (role_number)
  columns:
    model:
    conversion_number: *conversion_number
    position: *position
    touched_at: *touched_at
    touchpoint_number: *touchpoint_number
    share: *share

untouched_shares:
  description: The share of a conversion that goes to no touch, where that is above zero.
  private: true
  columns:
    model_key: *model_key
    conversion_number: *conversion_number
    share: *share

touch_attribution:
  description: >
    Credit by touch, for every model but markov. It adds up to channel_attribution.
    Touches that get nothing have no row.
  person_level: true
  view: |
    select
        shares.model, orders.conversion_id, orders.user_id, orders.converted_at,
        shares.position, shares.touched_at, points.channel, points.campaign,
        shares.share * orders.conversions as conversions, shares.share * orders.value as value,
        points.tactic, points.creative, points.placement, orders.path
    from detail.touch_shares as shares
    join detail.credited_touchpoints as points using (touchpoint_number)
    join detail.credited_conversions as orders using (conversion_number)
    union all
    select
        models.model, orders.conversion_id, orders.user_id, orders.converted_at, null, null,
        case when orders.path is null then '(unattributed)' else '(baseline)' end, null,
        shares.share * orders.conversions, shares.share * orders.value,
        null, null, null, orders.path
    from detail.untouched_shares as shares
    join detail.model_keys as models using (model_key)
    join detail.credited_conversions as orders using (conversion_number)
  columns:
    model:
    conversion_id: *conversion_id
    user_id:
    converted_at: *converted_at
    position: *position
    touched_at: *touched_at
    channel:
    campaign:
    conversions:
    value:
    tactic: *tactic
    creative: *creative
    placement: *placement
    path:

path_attribution:
  description: Credit by path and channel, for every model but markov. (unattributed) has no path.
  view: |
    select model, path, channel, sum(conversions) as conversions, sum(value) as value
    from main.touch_attribution
    group by model, path, channel
  columns:
    model:
    path:
    channel:
    conversions:
    value:
