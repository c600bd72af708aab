"""Episodes, scores, experiments and reports."""
