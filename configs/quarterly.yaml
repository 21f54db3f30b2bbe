# yaml-language-server: $schema=config.schema.json
# The data is simulated, for an invented shop.
title: Quarterly budget brief (simulated data)
data: quarterly.csv
date: week
outcome: {column: revenue, unit: money}
channels:                   # label: column
  TV: tv
  Paid search: search
  Social: social
  Radio: radio
  Display: display
controls: [price, promo]    # other things that move sales
currency: USD
margin: 40%                 # profit on each 1 of revenue, before marketing
experiments:                # a platform's holdout test: the spend that it covered, and the sales that this caused
  - {channel: Social, from: 2026-04-06, to: 2026-05-31, spend: 79429, lift: 330000, range: [254000, 406000]}

# period: 2026-Q3           # unset: the last complete quarter
# previous: last-quarter/brief.pdf
ledger: {outcome: 10178903, spend: {TV: 186623, Radio: 154652}}   # finance's totals for 2026-Q3
plan:
  max_change: 30%
  target: 12200000          # also find the least budget that reaches this revenue next quarter
