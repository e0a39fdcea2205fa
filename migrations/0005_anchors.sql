-- The paths that the text of each live entry names.
CREATE TABLE anchors (
    project_id INTEGER NOT NULL,
    path       TEXT NOT NULL,
    entry_id   INTEGER NOT NULL REFERENCES entries ON DELETE CASCADE,
    PRIMARY KEY (project_id, path, entry_id)
) WITHOUT ROWID;
CREATE INDEX anchors_by_entry ON anchors (entry_id);
