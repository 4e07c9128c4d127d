"""Methods side by side: make one trial, then run it with one method after another.

trial = hidden_trial(survey(read("street.laz")))
rows = [run_method(trial, name) for name in (NO_REPAIR, "structure", "hole-fill")]
print(as_text(rows))
"""

from scanmend.core.compare.rows import NO_REPAIR, Row, Scores, run_method
from scanmend.core.compare.table import Column, as_text, columns, write_csv
from scanmend.core.compare.trials import Trial, hidden_trial, plain_trial, truth_trial

__all__ = [
    "NO_REPAIR",
    "Column",
    "Row",
    "Scores",
    "Trial",
    "as_text",
    "columns",
    "hidden_trial",
    "plain_trial",
    "run_method",
    "truth_trial",
    "write_csv",
]
