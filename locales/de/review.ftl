## The queue

review-text = Was Agenten lesen, genau so, wie sie es lesen. Das Dringendste steht oben.
review-help = Worauf du achten solltest
review-cause-overridden = { $name } hat die kuratierte Version überschrieben.
review-cause-forgotten = { $name } hat diesen kuratierten Eintrag gelöscht.
review-cause-superseded = { $name } hat für diesen kuratierten Eintrag einen Nachfolger benannt:
review-cause-revived = { $name } hat zurückgeholt, was ein Mensch gelöscht hatte.
review-changes = Änderungen seit der kuratierten Version { $n }
review-whole-text = Der ganze Eintrag, wie er jetzt ist
review-restore-curated = Kuratierte Version wiederherstellen
review-keep-trashed = Gelöscht lassen
review-select = „{ $title }“ auswählen
review-select-all = Alle auswählen
review-confirm-selection = Auswahl bestätigen
review-confirmed = { $n ->
        [one] 1 Eintrag ist
       *[other] { $n } Einträge sind
    } kuratiert.
review-none-selected = Es war nichts ausgewählt. Hake die Einträge an, die du gelesen hast.
review-some-changed = Bestätigt: { $n }. Diese haben sich geändert, seit du sie gesehen hast, und blieben unberührt: { $slugs }
review-none-title = Alles geprüft
review-none-text = Schau wieder vorbei, wenn Agenten Neues geschrieben haben. Die Zahl in der Navigation zeigt, wenn einer etwas Kuratiertes angefasst hat.
review-queue = Prüfliste

## Duplicates

duplicates = Dubletten
duplicates-content = Fast derselbe Text
duplicates-title = Ähnliche Titel
duplicates-meaning = Gleiches Thema
duplicates-none-title = Keine wahrscheinlichen Dubletten
duplicates-none-text = Munin vergleicht die 2.000 zuletzt geänderten Einträge. Kennst du ein Paar, führe es über das Menü eines der beiden zusammen.
