package classify

// Scale says what each level means, for whoever labels or judges a turn.
const Scale = `low     rote or fully dictated work: a commit, a rename, a command to run, a report of status
medium  ordinary, bounded work: a local edit, a test, a small clear bug, a plain question
high    wide or uncertain work: several parts, a failure of unknown cause, a feature, a review
xhigh   open or unforgiving work: design, concurrency, security, a bug that has outlived fixes`
