CREATE TABLE batches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    form TEXT NOT NULL,         -- The whole definition, which outlives its file.
    pasted INTEGER NOT NULL,
    clerk TEXT NOT NULL,
    created TEXT NOT NULL DEFAULT (datetime('now', 'localtime')),
    refill_after INTEGER        -- While it is being extracted again: the last record done.
);

-- Uploads that wait to be read.
CREATE TABLE files (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    batch INTEGER NOT NULL REFERENCES batches ON DELETE CASCADE,
    name TEXT NOT NULL,
    columns TEXT NOT NULL,
    content BLOB NOT NULL
);

-- Apart from `files`, or each step would write the upload again.
CREATE TABLE files_begun (
    file INTEGER PRIMARY KEY REFERENCES files ON DELETE CASCADE,
    records_read INTEGER NOT NULL
);

-- Narrow, so that lists are quick.
CREATE TABLE records (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    batch INTEGER NOT NULL REFERENCES batches ON DELETE CASCADE,
    status TEXT NOT NULL CHECK (status IN ('open', 'confirmed', 'failed')),
    urgency REAL NOT NULL,
    version INTEGER NOT NULL DEFAULT 1
);
CREATE INDEX records_by_urgency ON records (batch, status, urgency DESC, id);

CREATE TABLE contents (
    record INTEGER PRIMARY KEY REFERENCES records ON DELETE CASCADE,
    model TEXT NOT NULL,
    corrections TEXT NOT NULL DEFAULT '{}',  -- By field: the values that stand in place of the model's.
    context TEXT NOT NULL,                   -- What the reader knew beyond the text.
    line TEXT NOT NULL                       -- The model's result, as in a .jsonl output.
);

CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    record INTEGER NOT NULL REFERENCES records ON DELETE CASCADE,
    clerk TEXT NOT NULL,
    made TEXT NOT NULL DEFAULT (datetime('now', 'localtime')),
    summary TEXT NOT NULL,
    earlier TEXT                -- The status and corrections that undoing restores; null once it cannot be undone.
);
CREATE INDEX changes_by_record ON changes (record);

CREATE TABLE models (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    clerk TEXT NOT NULL,
    created TEXT NOT NULL DEFAULT (datetime('now', 'localtime')),
    status TEXT NOT NULL CHECK (status IN ('training', 'ready', 'failed')),
    outcome TEXT NOT NULL DEFAULT '{}',
    adopted INTEGER NOT NULL DEFAULT 0
);
