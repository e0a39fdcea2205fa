## The queue

review-text = What agents read, exactly as they read it. The most urgent comes first.
review-help = What to look for
review-cause-overridden = { $name } overrode the curated version.
review-cause-forgotten = { $name } deleted this curated entry.
review-cause-superseded = { $name } named a successor for this curated entry:
review-cause-revived = { $name } brought back what a person had deleted.
review-changes = Changes since the curated version { $n }
review-whole-text = The whole entry as it is now
review-restore-curated = Restore the curated version
review-keep-trashed = Leave it deleted
review-select = Select “{ $title }”
review-select-all = Select all
review-confirm-selection = Confirm selection
review-confirmed = { $n ->
        [one] 1 entry is
       *[other] { $n } entries are
    } curated.
review-none-selected = Nothing was selected. Tick the entries that you have read.
review-some-changed = Confirmed: { $n }. These have changed since you saw them, and were left as they are: { $slugs }
review-none-title = All reviewed
review-none-text = Come back when agents have written something new. The number in the navigation tells you when one has touched a curated entry.
review-queue = Queue

## Duplicates

duplicates = Duplicates
duplicates-content = Nearly the same text
duplicates-title = Similar titles
duplicates-meaning = Same topic
duplicates-none-title = No likely duplicates
duplicates-none-text = Munin compares the 2,000 most recently changed entries. If you know of a pair, merge it from the menu of one of the two.
