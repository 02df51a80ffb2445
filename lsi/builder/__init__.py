"""Documents to an index: `sync` finds what changed, and `update` folds it in or has it refitted."""
