-- A folder, archive or upload that is imported again and again.
CREATE TABLE import_collections (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    -- What the operator calls it, and where it was read last. An upload has neither.
    name       TEXT,
    folder     TEXT
);
CREATE INDEX import_collections_by_project ON import_collections (project_id);

-- What was last imported from each source. A row outlives its entry, so that the next run does not
-- bring back what was purged or merged. It therefore holds digests only, never text.
CREATE TABLE import_receipts (
    collection_id INTEGER NOT NULL REFERENCES import_collections ON DELETE CASCADE,
    source_digest TEXT NOT NULL,
    entry_id      INTEGER REFERENCES entries ON DELETE SET NULL,
    version       INTEGER NOT NULL,
    -- The entry's confirmed_at, if the curated mark came from the file.
    curated_at    INTEGER,
    slug_digest   TEXT NOT NULL,
    text_digest   TEXT NOT NULL,
    facts_digest  TEXT NOT NULL,
    PRIMARY KEY (collection_id, source_digest)
) WITHOUT ROWID;
CREATE INDEX import_receipts_by_entry ON import_receipts (entry_id);

-- The front matter that Munin has no use for, kept for the export.
CREATE TABLE kept_front_matter (
    entry_id INTEGER PRIMARY KEY REFERENCES entries ON DELETE CASCADE,
    yaml     TEXT NOT NULL
);
