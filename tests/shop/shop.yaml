# An invented shop. Its files are simulated, and laid out as real downloads are.
title: Example shop
data:
  - {file: shopify.csv, date: Day, columns: {revenue: Net sales}}
  - {file: google.csv, date: Day, columns: {search: Cost}, where: {Campaign type: Search}}
  - {file: google_excel.csv, date: Day, columns: {video: Cost}}
  - {file: meta.csv, date: Reporting starts, columns: {meta: Amount spent (EUR)}}
  - {file: microsoft.csv, date: TimePeriod, columns: {microsoft: Spend}}
  - {file: linkedin.csv, date: Start Date (in UTC), columns: {linkedin: Total Spent}}
  - {file: tiktok.csv, date: By Day, columns: {tiktok: Cost}, outside: zero}
  - {file: agency.xlsx, date: Datum, pivot: {names: Kanal, values: Kosten}}
  - {file: ga4.csv, date: Date, columns: {organic: Sessions}}
outcome: {column: revenue, unit: money}
channels: [search, video, meta, microsoft, linkedin, tiktok, Radio, Plakat]
controls: [organic]
confirmed: [organic]  # these are unpaid sessions, which the ads do not bring
currency: EUR
margin: 45%
period: all
