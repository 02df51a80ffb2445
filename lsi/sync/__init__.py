"""Sources and the catalog -> a change set. docs/updating.md states the rules.

`sources` and `removals` enter the user's wishes in the catalog. `survey` lists the sources, and
`plan`, a pure function of the catalog and those listings, says which files to read and which are
gone. `intake` reads them, and `identity` matches their documents with the stored ones. `update`
runs these steps under the writer's lock, and `watch` runs `update` whenever files change.
"""
