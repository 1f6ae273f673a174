"""What knows neither product: errors, records, calendars, files, HTTP, the store and the frame."""
