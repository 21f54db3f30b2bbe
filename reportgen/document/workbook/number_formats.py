"""These are Excel's codes for the ways in which the workbook shows a cell."""

WHOLE = "#,##0;-#,##0"
CENTS = "#,##0.00;-#,##0.00"
FINE = "#,##0.0000##"
SHARE = "0.0%"
CHANGE = "+0.0%;-0.0%;0.0%"
DAY = "yyyy-mm-dd"
TEXT = "@"
