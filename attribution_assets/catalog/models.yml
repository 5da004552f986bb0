model_scores:
  description: >
    Each model's status and scores. Predicting well is not the same as crediting rightly:
    a channel that only catches buyers predicts best of all.
  order_by: model
  columns:
    model:
    status: [varchar, "ok, skipped or failed."]
    reason: [varchar, Why it was skipped or failed.]
    is_recommended: [boolean, True for the one model to decide by.]
    auc: [double, "Held-out area under the ROC curve: 0.5 is chance. Null where it does not predict."]
    log_loss: [double, Held-out mean negative log-likelihood. Lower is better.]
    top_decile_lift: [double, "The held-out conversion rate of the likeliest tenth, over that of all."]
    stability: [double, The share of credit that stays with its channel in a resample. Null without intervals.]
    scored_on: [varchar, What was predicted. Scores compare only where this is the same.]
    note: [varchar, What to know about this fit.]

model_agreement:
  description: How far each two models agree.
  order_by: model, other_model
  columns:
    model:
    other_model: [varchar, The model that it is compared with.]
    agreement: [double, "The share of credit that both give to the same channels, from 0 to 1. Bracketed rows are left out."]

markov_transitions:
  description: The moves of the markov model's chain. A channel named like one of its ends has (channel) after its name.
  order_by: from_state, to_state
  columns:
    markov_order: &order [integer, The number of consecutive touches in a state.]
    from_state: [varchar, "A run of channels, or (start)."]
    to_state: [varchar, "A run of channels, (conversion), or (null) for no conversion."]
    journeys: [double, How often journeys made this move.]
    probability: [double, Its share of the moves from this state.]

markov_effects:
  description: Removal effects, and the ad factors of Archak et al. (2010) from the first-order chain.
  order_by: removal_effect desc, channel
  columns:
    markov_order: *order
    channel:
    removal_effect: [double, The share of conversions that the chain loses without the channel.]
    removal_effect_value: [double, The share of value that the chain loses without the channel.]
    last_ad: [double, The chance of converting straight after a touch of the channel.]
    eventual_conversion: [double, The chance of converting at any point after such a touch.]
    visit: [double, The chance that a journey reaches the channel.]
    marginal_increase: [double, Expected touches of the channel per journey times eventual_conversion.]

shapley_ordered:
  description: The credit of shapley_simplified by channel and position.
  order_by: channel, position
  columns:
    channel:
    position: [integer, "The touch's place in its journey, from 1."]
    conversions:
    value:

logistic_coefficients:
  description: The coefficients of logistic_bagged, and their spread between fits.
  order_by: coefficient desc, channel
  columns:
    channel:
    coefficient: [double, "The mean change in log odds where the channel is present, before flooring at zero."]
    standard_deviation: [double, Between the fits.]
    fits: [integer, The number of fits that held the channel.]
