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

# period: 2026-Q3           # unset: the last complete quarter
# previous: last-quarter/brief.pdf
ledger: {outcome: 10178903, spend: {TV: 186623, Radio: 154652}}   # finance's totals for 2026-Q3
plan:
  max_change: 30%
  target: 12200000          # also find the least budget that reaches this revenue next quarter
