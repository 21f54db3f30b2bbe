data:
- file: payments.csv
  date: Created date (UTC)
  columns: {sales: Amount}
- file: google.csv
  date: Day
  columns: {google: Cost}
outcome: {column: sales, unit: money}
channels: [google]
currency: USD
