data:
- {file: shopify.csv, date: Day}
- {file: google.csv, date: Day, columns: {google: Cost}}
- {file: meta.csv, date: Day, columns: {meta: Amount spent (USD)}}
- {file: ga4cost.csv, date: Date, columns: {analytics: Google Ads cost}}
outcome: {column: Net sales, unit: money}
channels: [google, meta, analytics]
currency: USD
