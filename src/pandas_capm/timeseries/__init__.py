"""Date parsing, frequencies, time indexes, trading calendars and window bounds."""
