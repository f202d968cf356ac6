"""Find problems in the data, and decide which results they invalidate.

Detectors take data and return findings; `detectors.py` lists them. `policy.py` chooses an action
for each finding, `evaluation.py` and `window_evaluation.py` work out which fits are rejected, and
`reporting.py` words the warning. `thresholds.py` names every threshold.
"""
