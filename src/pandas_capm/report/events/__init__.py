"""The event study workbook, which `Events.to_excel` and `capm events` write."""
