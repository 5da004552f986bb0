unit_tests:
  - name: journeys_end_at_conversions_and_long_gaps
    model: int_journeys
    overrides:
      macros: {is_incremental: false}
      vars: {lookback_days: 5, inactivity_days: 10}
    given:
      - input: ref('int_events')
        format: csv
        rows: |
          person_id,occurred_at,file_order,row_number,channel_id,conversions,conversion_key
          a,2026-01-01 00:00:00,0,1,1,0,
          a,2026-01-11 00:00:01,0,2,2,0,
          a,2026-01-12 00:00:00,0,3,3,0,
          a,2026-01-17 00:00:00,0,4,,1,1
          a,2026-01-17 00:00:00,0,5,4,0,
          a,2026-01-18 00:00:00,0,6,,1,2
      - {input: ref('channels'), rows: []}
      - {input: ref('int_person_events'), rows: []}
      - {input: ref('int_files'), rows: []}
      - {input: ref('int_journey_inputs'), rows: []}
      - {input: ref('int_conversions'), rows: []}
    expect:
      format: csv
      rows: |
        journey_number,started_at,ended_at,is_converted,touch_count
        1,2026-01-01 00:00:00,2026-01-01 00:00:00,false,1
        2,2026-01-12 00:00:00,2026-01-17 00:00:00,true,2
        3,,2026-01-18 00:00:00,true,0

  - name: refunds_lower_their_order_but_not_below_zero
    model: int_conversions
    given:
      - input: ref('int_order_rows')
        format: csv
        rows: |
          order_key,line_number,is_refund,has_siblings,order_lines,value
          1,1,false,true,ask,50
          1,2,false,true,ask,50
          1,1,true,true,ask,-20
          2,1,false,true,ask,10
          2,1,true,true,ask,-15
          3,1,false,true,sum,10
          3,2,false,true,sum,5
          4,1,false,false,ask,7
    expect:
      format: csv
      rows: |
        order_key,value,excess_refund
        1,30,0
        2,0,-5
        3,15,0
        4,7,0

  - name: the_commonest_spelling_names_a_channel
    model: int_channel_spellings
    given:
      - input: ref('int_touchpoints')
        rows:
          - {channel: Paid Search, touches: 9, first_seen_at: "2026-01-03 00:00:00"}
          - {channel: "paid  search", touches: 1, first_seen_at: "2026-01-01 00:00:00"}
          - {channel: Email, touches: 5, first_seen_at: "2026-01-02 00:00:00"}
      - {input: ref('int_path_steps'), rows: []}
    expect:
      rows:
        - {spelling: Paid Search, channel: Paid Search, channel_id: 0}
        - {spelling: "paid  search", channel: Paid Search, channel_id: 0}
        - {spelling: Email, channel: Email, channel_id: 1}

  - name: a_journey_lapses_only_after_the_days_of_inactivity
    model: int_observed_journeys
    overrides:
      vars: {inactivity_days: 10}
    given:
      - input: ref('int_journeys')
        rows:
          - {user_id: edge, journey_number: 1, is_converted: false, ended_at: "2026-01-10 00:00:00"}
          - {user_id: past, journey_number: 1, is_converted: false, ended_at: "2026-01-09 23:59:59"}
          - {user_id: buyer, journey_number: 1, is_converted: true, ended_at: "2026-01-01 00:00:00"}
      - input: ref('int_period')
        rows: [{as_of: "2026-01-20 00:00:00"}]
      - {input: ref('segments'), rows: []}
    expect:
      rows:
        - {user_id: edge, status: open, observed_until: "2026-01-20 00:00:00"}
        - {user_id: past, status: lapsed, observed_until: "2026-01-19 23:59:59"}
        - {user_id: buyer, status: converted, observed_until: "2026-01-01 00:00:00"}
