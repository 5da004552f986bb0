version: 2

models:
  - name: int_visits
    description: >
      The events of GA4, Snowplow and Segment, reduced to one touch per visit, the conversions and
      refunds, and the rows that link ids.
  - name: int_all_events
    description: The events of every input, up to the as-of date and in one currency.
  - name: int_files
    description: >
      Each table of events or conversions, with a version that changes with its rows and the as-of
      date. Empty where a file's events may depend on other files, so that all are read every time.
  - name: int_file_counts
    description: Per file, how many events fit each description, and the first and last of them.
  - name: int_file_days
    description: Per file, the touches of each touchpoint and local day.
  - name: int_file_orders
    description: Per file, the rows that convert or refund.
  - name: int_id_sets
    description: Each combination of ids that a row holds, without placeholders.
  - name: int_accounts
    description: Logins, emails and phones, grouped where rows link them. Devices play no part yet.
  - name: int_people
    description: The person behind each combination of ids in the events. A shared device joins nobody.
  - name: int_person_events
    description: Events with the person whom they belong to.
  - name: int_period
    description: One row with the first event, the as-of time and the start of the rolling window.
  - name: int_touchpoints
    description: Each distinct description of a touch, with the channel that it stands for.
  - name: int_path_steps
    description: One row per step of the path tables given as input.
  - name: int_channel_spellings
    description: Each spelling of a channel, with the channel's id and its commonest spelling.
  - name: int_repeated_events
    description: The rows that repeat an earlier row's event id.
  - name: int_distinct_events
    description: Events without those repeats.
  - name: int_order_rows
    description: Converting rows and refunds, numbered within their order.
  - name: int_conversions
    description: One row per conversion, with repeats or order lines merged and refunds taken off.
    columns:
      - name: order_key
        data_tests: [unique]
  - name: int_unmatched_refunds
    description: Refunds with no conversion of their id, and the part of a refund above its order.
  - name: int_events
    description: What journeys are built from, which is the touches and conversions of each person.
  - name: int_journey_inputs
    description: >
      Hashes of all that stored journeys depend on: files, touchpoint ids, orders of several rows,
      and linked ids. Where one names a person, its coming or going concerns only that person.
  - name: int_journeys
    description: >
      The journey rules. One row per journey, with the touches that it keeps as lists. Where files
      were only added, their people are built again. Otherwise a fingerprint of all their events,
      on each person's first journey, tells who has changed.
    columns:
      - {name: all_touchpoint_ids, description: "With those that it does not keep; null where it keeps all."}
      - {name: all_touch_times, description: The times of these.}
  - name: int_observed_journeys
    description: The journeys within the rolling window, with their status at the as-of time.
  - name: int_given_paths
    description: The rows of path tables, with channel ids and the path transforms applied.
  - name: int_paths
    description: Each distinct path and segment with its outcomes, without its text.
  - name: int_spend
    description: Spend rows and the costs of touches, each with its channel, prorated by day to the analysed period.
