# yaml-language-server: $schema=config.schema.json
# The Advertising data of "An Introduction to Statistical Learning" (James, Witten, Hastie and Tibshirani).
# It is not shipped. Download Advertising.csv from the book's site, https://www.statlearning.com (under Resources),
# and put it beside this file or name it with --data.
title: Advertising budget brief
data: Advertising.csv
outcome: {column: Sales, unit: units, scale: 1000}
channels: [TV, Radio, Newspaper]
spend_scale: 1000
currency: USD
