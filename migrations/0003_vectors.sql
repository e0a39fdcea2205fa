-- The embeddings of one version of each entry. Rows may be deleted; they are computed again.
CREATE TABLE vectors (
    entry_id INTEGER PRIMARY KEY REFERENCES entries ON DELETE CASCADE,
    version  INTEGER NOT NULL,
    -- The model, its revision and the format of parts.
    model    TEXT NOT NULL,
    parts    BLOB NOT NULL
);
