"""The linear recurrence of a strip: which questions its terms answer, how they are counted, and the fit."""
