"""Sources and the catalog -> a change set. docs/updating.md states the rules.

`resolve` enters a request in the catalog, and `scan` lists the sources. `plan`, a pure function of
that catalog and those listings, says which files to read and which are gone. `intake` reads them,
`removals` keeps out what the user removed, and `identity` matches the rest with the stored
documents. `update` runs these steps under the writer's lock, and `watch` whenever files change.
"""
