"""Event studies. `results.run_event_study` orders the steps that the other modules implement."""
