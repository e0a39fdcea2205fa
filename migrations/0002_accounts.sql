CREATE TABLE sessions (
    hash       TEXT PRIMARY KEY,
    user_id    INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    expires_at INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX sessions_by_user ON sessions (user_id);

-- Links that work once: to claim the instance, to join it or a project, or to set a password.
CREATE TABLE invitations (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    hash       TEXT NOT NULL UNIQUE,
    purpose    TEXT NOT NULL CHECK (purpose IN ('setup', 'join', 'reset')),
    project_id INTEGER REFERENCES projects ON DELETE CASCADE,
    role       TEXT,
    -- Whose password a reset link sets.
    user_id    INTEGER REFERENCES users ON DELETE CASCADE,
    note       TEXT NOT NULL,
    created_by INTEGER REFERENCES users ON DELETE CASCADE,
    expires_at INTEGER NOT NULL
);

-- The audit page reads by time. Every write pays for each index, so its filters share one.
DROP INDEX audit_by_project;
CREATE INDEX audit_by_time ON audit (project_id, at);
CREATE INDEX audit_by_actor ON audit (project_id, actor, action, at);
CREATE INDEX audit_refusals ON audit (project_id, actor, action, at) WHERE outcome <> 'ok';
