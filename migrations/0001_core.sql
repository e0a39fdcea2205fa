-- Times are microseconds since 1970 (UTC), days are days since then, flags are 0 or 1.
-- Ids are never reused: the index and the audit refer to rows that may be gone.

CREATE TABLE meta (
    id          INTEGER PRIMARY KEY CHECK (id = 1),
    -- Renewed by a restore, so that an index of another history is not trusted.
    epoch       INTEGER NOT NULL,
    last_change INTEGER NOT NULL,
    -- Rises when text must also vanish from the index files.
    erasures    INTEGER NOT NULL,
    -- Stays through every restore. It tells this instance's backups from another's.
    instance    INTEGER NOT NULL,
    -- The webhook has announced the reviews that began up to this time.
    announced_until INTEGER NOT NULL
);
INSERT INTO meta VALUES (1, random(), 0, 0, random(), 0);

CREATE TABLE projects (
    id                   INTEGER PRIMARY KEY AUTOINCREMENT,
    slug                 TEXT NOT NULL UNIQUE,
    name                 TEXT NOT NULL,
    created_at           INTEGER NOT NULL,
    paused               INTEGER NOT NULL DEFAULT 0,
    hooks_show_unchecked INTEGER NOT NULL DEFAULT 0,
    trace_days           INTEGER NOT NULL DEFAULT 30,
    last_change          INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE users (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    name          TEXT NOT NULL,
    password_hash TEXT,
    is_admin      INTEGER NOT NULL DEFAULT 0,
    created_at    INTEGER NOT NULL
);
CREATE UNIQUE INDEX users_by_name ON users (lower(name));

CREATE TABLE members (
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    user_id    INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    role       TEXT NOT NULL CHECK (role IN ('read', 'write', 'admin')),
    PRIMARY KEY (project_id, user_id)
);
CREATE INDEX members_by_user ON members (user_id);

CREATE TABLE keys (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id   INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    name         TEXT NOT NULL,
    role         TEXT NOT NULL CHECK (role IN ('read', 'write')),
    hash         TEXT NOT NULL UNIQUE,
    hint         TEXT NOT NULL,
    budget       INTEGER NOT NULL,
    -- No foreign key: a key whose owner is gone must lose its rights, not become a service key.
    owner_id     INTEGER,
    created_at   INTEGER NOT NULL,
    expires_at   INTEGER,
    revoked_at   INTEGER,
    last_used_at INTEGER
);
CREATE UNIQUE INDEX keys_by_name ON keys (project_id, name) WHERE revoked_at IS NULL;
CREATE INDEX keys_by_project ON keys (project_id);

-- The current state of an entry. Its text is the row of `versions` that `version` names.
CREATE TABLE entries (
    id                INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id        INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    slug              TEXT NOT NULL,
    title             TEXT NOT NULL,
    title_key         TEXT NOT NULL,
    tags              TEXT NOT NULL,
    version           INTEGER NOT NULL,
    author            TEXT NOT NULL,
    origin            TEXT NOT NULL CHECK (origin IN ('agent', 'human', 'import')),
    created_at        INTEGER NOT NULL,
    updated_at        INTEGER NOT NULL,
    -- The later of updated_at and confirmed_at.
    fresh_at          INTEGER NOT NULL,
    source            TEXT,
    curated           INTEGER NOT NULL,
    curated_version   INTEGER,
    confirmed_at      INTEGER,
    confirmed_by      TEXT,
    trashed_at        INTEGER,
    trashed_by        TEXT,
    trashed_by_person INTEGER NOT NULL,
    review_cause      TEXT,
    review_by         TEXT,
    review_reason     TEXT,
    review_since      INTEGER,
    expires_at        INTEGER,
    expiry_by_agent   INTEGER NOT NULL,
    successor_id      INTEGER
);
CREATE INDEX entries_by_project ON entries (project_id, trashed_at, updated_at, id);
CREATE INDEX entries_by_mark ON entries (project_id, curated, updated_at, id) WHERE trashed_at IS NULL;
-- Not partial: with one column fewer than entries_by_project to match, the planner would pass it over.
CREATE INDEX entries_by_title ON entries (project_id, title_key, trashed_at);
CREATE INDEX entries_by_freshness ON entries (project_id, fresh_at) WHERE trashed_at IS NULL;
CREATE INDEX entries_awaiting ON entries (project_id, review_since) WHERE review_cause IS NOT NULL;
CREATE INDEX entries_in_trash ON entries (trashed_at) WHERE trashed_at IS NOT NULL;
CREATE INDEX entries_expiring ON entries (expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX entries_by_successor ON entries (successor_id) WHERE successor_id IS NOT NULL;

CREATE TABLE versions (
    entry_id    INTEGER NOT NULL REFERENCES entries ON DELETE CASCADE,
    version     INTEGER NOT NULL,
    title       TEXT NOT NULL,
    tags        TEXT NOT NULL,
    author      TEXT NOT NULL,
    origin      TEXT NOT NULL,
    created_at  INTEGER NOT NULL,
    reason      TEXT,
    merged_from TEXT,
    erased      INTEGER NOT NULL DEFAULT 0,
    content     TEXT NOT NULL,
    PRIMARY KEY (entry_id, version)
);

-- Every slug that leads to an entry: the current one and all former ones.
CREATE TABLE slugs (
    project_id INTEGER NOT NULL,
    slug       TEXT NOT NULL,
    entry_id   INTEGER NOT NULL REFERENCES entries ON DELETE CASCADE,
    PRIMARY KEY (project_id, slug)
) WITHOUT ROWID;
CREATE INDEX slugs_by_entry ON slugs (entry_id);

-- entry_tags, tag_counts, links and title_words are derived, and cover live entries only.
CREATE TABLE entry_tags (
    entry_id   INTEGER NOT NULL REFERENCES entries ON DELETE CASCADE,
    tag        TEXT NOT NULL,
    project_id INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    PRIMARY KEY (entry_id, tag)
) WITHOUT ROWID;
CREATE INDEX entry_tags_by_tag ON entry_tags (project_id, tag, updated_at, entry_id);

-- The empty tag counts the whole project.
CREATE TABLE tag_counts (
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    tag        TEXT NOT NULL,
    entries    INTEGER NOT NULL,
    curated    INTEGER NOT NULL,
    unchecked  INTEGER NOT NULL,
    PRIMARY KEY (project_id, tag)
) WITHOUT ROWID;

CREATE TABLE links (
    id         INTEGER PRIMARY KEY,
    entry_id   INTEGER NOT NULL REFERENCES entries ON DELETE CASCADE,
    position   INTEGER NOT NULL,
    project_id INTEGER NOT NULL,
    text       TEXT NOT NULL,
    -- The text as a title, whole and without its #heading, and as a slug.
    title_key  TEXT NOT NULL,
    page_key   TEXT NOT NULL,
    slug       TEXT NOT NULL,
    -- NULL while the link dangles.
    target_id  INTEGER,
    UNIQUE (entry_id, position)
);
CREATE INDEX links_by_target ON links (target_id, entry_id) WHERE target_id IS NOT NULL;
CREATE INDEX links_by_slug ON links (project_id, slug);
-- Most links are plain slugs, which the index above finds.
CREATE INDEX links_by_title ON links (project_id, title_key) WHERE title_key <> slug;
CREATE INDEX links_by_page ON links (project_id, page_key) WHERE page_key <> title_key;
CREATE INDEX links_dangling ON links (project_id, slug) WHERE target_id IS NULL;

CREATE TABLE title_words (
    project_id INTEGER NOT NULL,
    word       TEXT NOT NULL,
    entry_id   INTEGER NOT NULL REFERENCES entries ON DELETE CASCADE,
    PRIMARY KEY (project_id, word, entry_id)
) WITHOUT ROWID;
CREATE INDEX title_words_by_entry ON title_words (entry_id);

-- The latest change number of each entry. A row outlives its entry, to tell the index.
CREATE TABLE changes (
    entry_id INTEGER PRIMARY KEY,
    number   INTEGER NOT NULL UNIQUE
);

CREATE TABLE audit (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    -- NULL for what concerns the instance.
    project_id  INTEGER REFERENCES projects ON DELETE CASCADE,
    at          INTEGER NOT NULL,
    actor       TEXT NOT NULL,
    actor_kind  TEXT NOT NULL,
    key_id      INTEGER,
    action      TEXT NOT NULL,
    -- 'ok', or why the call was refused.
    outcome     TEXT NOT NULL,
    subject     TEXT NOT NULL,
    entry_id    INTEGER,
    version     INTEGER,
    reason      TEXT,
    -- The entry's version and marks before this write, as JSON: what an undo returns to.
    prior       TEXT,
    -- Counts against the key's write budget.
    charged     INTEGER NOT NULL DEFAULT 0,
    -- Recognises the retry of a partial write.
    fingerprint TEXT,
    -- Refusals with one repeat_key share a row.
    repeat_key  TEXT,
    repeats     INTEGER NOT NULL DEFAULT 1
);
CREATE INDEX audit_by_project ON audit (project_id, id);
CREATE INDEX audit_by_entry ON audit (entry_id, id) WHERE entry_id IS NOT NULL;
CREATE INDEX audit_by_key ON audit (key_id, charged, at) WHERE key_id IS NOT NULL;
CREATE UNIQUE INDEX audit_repeats ON audit (repeat_key) WHERE repeat_key IS NOT NULL;

-- The trace: one row for each call of a key, and one for each version that the call handed out.
CREATE TABLE calls (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    key_id     INTEGER NOT NULL,
    at         INTEGER NOT NULL,
    tool       TEXT NOT NULL,
    subject    TEXT NOT NULL,
    synonyms   TEXT NOT NULL,
    outcome    TEXT NOT NULL,
    bytes      INTEGER NOT NULL,
    micros     INTEGER NOT NULL
);
CREATE INDEX calls_by_key ON calls (key_id, id);
CREATE INDEX calls_by_age ON calls (project_id, at);

CREATE TABLE deliveries (
    call_id  INTEGER NOT NULL REFERENCES calls ON DELETE CASCADE,
    position INTEGER NOT NULL,
    entry_id INTEGER NOT NULL,
    version  INTEGER NOT NULL,
    PRIMARY KEY (call_id, position)
) WITHOUT ROWID;
CREATE INDEX deliveries_by_entry ON deliveries (entry_id, version);

-- Totals, kept as they happen so that the usage page never scans the trace or the audit.
-- key_id 0 is the whole project, and anonymous.
CREATE TABLE usage_days (
    project_id    INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    key_id        INTEGER NOT NULL,
    day           INTEGER NOT NULL,
    recalls       INTEGER NOT NULL,
    misses        INTEGER NOT NULL,
    with_synonyms INTEGER NOT NULL,
    reads         INTEGER NOT NULL,
    created       INTEGER NOT NULL,
    updated       INTEGER NOT NULL,
    refused       INTEGER NOT NULL,
    PRIMARY KEY (project_id, key_id, day)
) WITHOUT ROWID;

CREATE TABLE miss_days (
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    day        INTEGER NOT NULL,
    query_key  TEXT NOT NULL,
    count      INTEGER NOT NULL,
    PRIMARY KEY (project_id, day, query_key)
) WITHOUT ROWID;

-- The sum of miss_days for each question.
CREATE TABLE misses (
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    query_key  TEXT NOT NULL,
    query      TEXT NOT NULL,
    count      INTEGER NOT NULL,
    last_at    INTEGER NOT NULL,
    PRIMARY KEY (project_id, query_key)
);
CREATE INDEX misses_by_count ON misses (project_id, count, last_at);

CREATE TABLE read_days (
    project_id INTEGER NOT NULL,
    day        INTEGER NOT NULL,
    entry_id   INTEGER NOT NULL REFERENCES entries ON DELETE CASCADE,
    count      INTEGER NOT NULL,
    PRIMARY KEY (project_id, day, entry_id)
) WITHOUT ROWID;
CREATE INDEX read_days_by_entry ON read_days (entry_id);

-- The sum of read_days for each entry. An entry without a row was never read.
CREATE TABLE reads (
    entry_id   INTEGER PRIMARY KEY REFERENCES entries ON DELETE CASCADE,
    project_id INTEGER NOT NULL,
    count      INTEGER NOT NULL,
    last_at    INTEGER NOT NULL
);
CREATE INDEX reads_by_count ON reads (project_id, count);
