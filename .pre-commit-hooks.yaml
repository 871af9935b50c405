# Both hooks always run and take no file names, since a commit that only deletes has none.
# They are verbose, or pre-commit would hide the warnings of a run that passes.
- id: schemaward
  name: schemaward
  description: Check staged Avro, Protobuf and JSON Schema changes for compatibility
  entry: schemaward check --staged
  # Built through maturin, which keeps to Cargo.lock. `language: rust` would take the newest dependencies.
  language: python
  always_run: true
  pass_filenames: false
  verbose: true
  stages: [pre-commit, pre-merge-commit]
  minimum_pre_commit_version: 3.2.0

- id: schemaward-system
  name: schemaward
  description: The same check, with the schemaward that is on PATH
  entry: schemaward check --staged
  language: system
  always_run: true
  pass_filenames: false
  verbose: true
  stages: [pre-commit, pre-merge-commit]
  minimum_pre_commit_version: 3.2.0
