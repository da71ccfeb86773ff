-- Current state: goals, todos, mail, trust. `scope` groups records, mostly by session or project.
CREATE TABLE records (
  seq INTEGER PRIMARY KEY AUTOINCREMENT,
  kind TEXT NOT NULL,
  id TEXT NOT NULL,
  scope TEXT NOT NULL,
  data TEXT NOT NULL,
  expires INTEGER,
  UNIQUE (kind, id)
);
CREATE INDEX records_by_scope ON records (kind, scope, seq);

-- History, in order: evidence, usage and each decision. `root` is the top session of the tree of agents.
CREATE TABLE journal (
  seq INTEGER PRIMARY KEY AUTOINCREMENT,
  at INTEGER NOT NULL,
  root TEXT NOT NULL,
  session TEXT NOT NULL,
  type TEXT NOT NULL,
  data TEXT NOT NULL
);
CREATE INDEX journal_by_root ON journal (root, seq);
